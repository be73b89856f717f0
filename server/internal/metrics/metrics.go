// Package metrics measures nodes for Prometheus. docs/monitoring.md lists what it gives.
//
// Requests and events are counted as they happen. All else is read from a State at each scrape.
// No label holds a partition, and those that hold a user's name have a limit.
package metrics

import (
	"net/http"
	"runtime"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/version"
)

// maxScrapes may be under way at once. One more gets a 503.
const maxScrapes = 4

var buckets = []float64{.0001, .00025, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10}

// Node is one node's metrics. It is safe for concurrent use.
type Node struct {
	registry *prometheus.Registry
	requests
	events
	syncs  prometheus.Histogram
	delays *prometheus.HistogramVec
}

// NewNode returns metrics that call look at each scrape.
func NewNode(id proto.NodeID, look func() State) *Node {
	n := &Node{registry: prometheus.NewRegistry()}
	labelled := prometheus.WrapRegistererWith(prometheus.Labels{"node_id": strconv.Itoa(int(id))}, n.registry)
	add := promauto.With(labelled)
	n.requests.define(add)
	n.events.define(add)
	n.syncs = add.NewHistogram(prometheus.HistogramOpts{
		Name: "glasslog_disk_sync_duration_seconds", Help: "Time that the fsync of a file took.", Buckets: buckets,
	})
	n.delays = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "glasslog_loop_delay_seconds", Help: "Time that an input waited for the event loop, sampled each second.", Buckets: buckets,
	}, []string{"role"})
	labelled.MustRegister(collector(n.traffic.collect), collector(func(out sink) { look().collect(out) }))
	return n
}

// Synced notes one fsync.
func (n *Node) Synced(took time.Duration) { n.syncs.Observe(took.Seconds()) }

// Delayed notes how long an input waited for the loop of a role.
func (n *Node) Delayed(role string, wait time.Duration) {
	n.delays.WithLabelValues(role).Observe(wait.Seconds())
}

// Authority is what secures all the nodes of a process.
type Authority interface {
	Counts() (failedLogins, deniedRequests uint64)
	Expiry() time.Time
}

// Handler serves the metrics of a process and its nodes.
func Handler(nodes []*Node, authority Authority) http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	promauto.With(process).NewGauge(prometheus.GaugeOpts{
		Name: "glasslog_build_info", Help: "Always 1.",
		ConstLabels: prometheus.Labels{"version": version.String(), "go_version": runtime.Version()},
	}).Set(1)
	process.MustRegister(collector(func(out sink) {
		logins, requests := authority.Counts()
		out.counter("glasslog_failed_logins_total", "Logins that failed, over any protocol.")(int64(logins))
		out.counter("glasslog_denied_requests_total", "Requests refused, whole or in part, for want of a right.")(int64(requests))
		out.gauge("glasslog_certificate_expiry_timestamp_seconds", "When the TLS certificate runs out, or 0 without one.")(max(authority.Expiry().Unix(), 0))
	}))
	all := prometheus.Gatherers{process}
	for _, n := range nodes {
		all = append(all, n.registry)
	}
	return promhttp.HandlerFor(all, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

// collector declares nothing beforehand, since what it gives depends on the node's roles of the moment.
type collector func(sink)

func (collector) Describe(chan<- *prometheus.Desc)       {}
func (c collector) Collect(out chan<- prometheus.Metric) { c(out) }

type sink chan<- prometheus.Metric

// family puts one series of a metric in a sink.
type family func(value int64, labelValues ...string)

func (out sink) gauge(name, help string, labels ...string) family {
	return out.family(prometheus.GaugeValue, name, help, labels)
}

func (out sink) counter(name, help string, labels ...string) family {
	return out.family(prometheus.CounterValue, name, help, labels)
}

func (out sink) family(kind prometheus.ValueType, name, help string, labels []string) family {
	description := prometheus.NewDesc(name, help, labels, nil)
	return func(value int64, labelValues ...string) {
		out <- prometheus.MustNewConstMetric(description, kind, float64(value), labelValues...)
	}
}
