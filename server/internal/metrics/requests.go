package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// hungUp stands for an error code where a request has no reply to carry one.
const hungUp = "CONNECTION_CLOSED"

// requests times a node's requests, and counts their errors and records.
type requests struct {
	durations  *prometheus.HistogramVec
	errors     *prometheus.CounterVec
	replicated prometheus.Counter
	traffic
}

func (m *requests) define(add promauto.Factory) {
	m.topics = map[string]flow{}
	m.durations = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "glasslog_request_duration_seconds", Help: "Time from when the event loop took a request up to its reply.", Buckets: buckets,
	}, []string{"api"})
	m.errors = add.NewCounterVec(prometheus.CounterOpts{
		Name: "glasslog_request_errors_total", Help: "Requests that failed whole, and partitions that failed in a produce, fetch or offset_commit.",
	}, []string{"api", "error"})
	m.replicated = add.NewCounter(prometheus.CounterOpts{
		Name: "glasslog_replicated_bytes_total", Help: "Bytes of batches given to followers.",
	})
	for _, code := range []proto.ErrorCode{proto.NotEnoughReplicas, proto.KafkaStorageError} { // for alerts, as in events
		m.errors.WithLabelValues(new(proto.ProduceRequest).API().Name, code.String())
	}
}

// Measure wraps the handler of one machine.
func (m *requests) Measure(handler host.Handler) host.Handler {
	return &measured{requests: m, handler: handler, timers: map[*proto.API]prometheus.Observer{}}
}

type measured struct {
	*requests
	handler host.Handler
	timers  map[*proto.API]prometheus.Observer // spares each request the hashing of a label
}

func (m *measured) Handle(call host.Call) {
	api := call.Request().API()
	timer := m.timers[api]
	if timer == nil {
		timer = m.durations.WithLabelValues(api.Name)
		m.timers[api] = timer
	}
	timed := &timedCall{Call: call, metrics: m.requests, timer: timer, began: time.Now()}
	if write, ok := call.Request().(*proto.ProduceRequest); ok {
		timed.written = make([]flow, len(write.Partitions))
		for i := range write.Partitions {
			if batch := write.Partitions[i].Batch; len(batch) >= record.HeaderSize {
				timed.written[i] = flow{producedBytes: int64(len(batch)), producedRecords: int64(batch.Count())}
			}
		}
	}
	m.handler.Handle(timed)
}

type timedCall struct {
	host.Call
	metrics *requests
	timer   prometheus.Observer
	began   time.Time
	written []flow // by each batch of a write, which may be gone by the reply
}

// Reply counts first, since the request and the response are the transport's afterwards.
func (c *timedCall) Reply(response proto.Response) {
	c.timer.Observe(time.Since(c.began).Seconds())
	if response == nil || c.succeeded(response.Outcome()) {
		c.count(response)
	}
	c.Call.Reply(response)
}

func (c *timedCall) Hangup() {
	c.timer.Observe(time.Since(c.began).Seconds())
	c.metrics.errors.WithLabelValues(c.Request().API().Name, hungUp).Inc()
	c.Call.Hangup()
}

// succeeded counts the error if there is one.
func (c *timedCall) succeeded(status *proto.Status) bool {
	if status.Failed() {
		c.metrics.errors.WithLabelValues(c.Request().API().Name, status.Code.String()).Inc()
	}
	return !status.Failed()
}

func (c *timedCall) count(response proto.Response) {
	if request, ok := c.Request().(*proto.ProduceRequest); ok {
		// Under acks=0 there is no response, and a failure would have been a Hangup.
		produced, _ := response.(*proto.ProduceResponse)
		for i := range request.Partitions {
			if p := &request.Partitions[i]; produced == nil || c.succeeded(&produced.Partitions[i].Status) {
				c.metrics.add(p.Topic, c.written[i])
			}
		}
	}
	switch response := response.(type) {
	case *proto.FetchResponse:
		for i := range response.Partitions {
			if p := &response.Partitions[i]; c.succeeded(&p.Status) && p.Batches.Len() > 0 {
				c.metrics.add(p.Topic, flow{fetchedBytes: int64(p.Batches.Len())})
			}
		}
	case *proto.ReplicaFetchResponse:
		bytes := 0
		for i := range response.Partitions {
			bytes += response.Partitions[i].Batches.Len()
		}
		c.metrics.replicated.Add(float64(bytes))
	case *proto.OffsetCommitResponse:
		for i := range response.Partitions {
			c.succeeded(&response.Partitions[i].Status)
		}
	}
}
