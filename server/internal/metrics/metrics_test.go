package metrics

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/group"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// series is a scrape of node 1, by name and labels, less its node_id.
type series map[string]float64

type authority struct{}

func (authority) Counts() (logins, requests uint64) { return 3, 4 }
func (authority) Expiry() time.Time                 { return time.Unix(5, 0) }

func scrape(t *testing.T, n *Node) series {
	t.Helper()
	response := httptest.NewRecorder()
	Handler([]*Node{n}, authority{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	if response.Code != http.StatusOK {
		t.Fatalf("status %d: %s", response.Code, response.Body)
	}
	found, plain := series{}, strings.NewReplacer(`{node_id="1"}`, "", `node_id="1",`, "", `,node_id="1"`, "")
	for line := range strings.Lines(response.Body.String()) {
		if strings.HasPrefix(line, "glasslog_") {
			at := strings.LastIndexByte(line, ' ')
			found[plain.Replace(line[:at])], _ = strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
		}
	}
	return found
}

func (s series) expect(t *testing.T, want series) {
	t.Helper()
	for name, value := range want {
		if got, found := s[name]; !found || got != value {
			t.Errorf("%.200s is %v (found: %t), want %v", name, got, found, value)
		}
	}
}

func (s series) total(metric string) (count int, sum float64) {
	for name, value := range s {
		if strings.HasPrefix(name, metric+"{") {
			count, sum = count+1, sum+value
		}
	}
	return count, sum
}

func nodeIn(state State) *Node { return NewNode(1, func() State { return state }) }

type call struct {
	request proto.Request
	ends    int
}

func (c *call) Request() proto.Request { return c.request }
func (c *call) From() string           { return "" }
func (c *call) Reply(proto.Response)   { c.ends++ }
func (c *call) Spent()                 {}
func (c *call) Hangup()                { c.ends++ }

type handlerFunc func(host.Call)

func (f handlerFunc) Handle(c host.Call) { f(c) }

func replying(response proto.Response) handlerFunc { return func(c host.Call) { c.Reply(response) } }

// batch has 100 bytes, and a header that counts two records.
var batch = func() record.Batch {
	b := make(record.Batch, 100)
	b[60] = 2
	return b
}()

func produce(topics ...string) *proto.ProduceRequest {
	request := &proto.ProduceRequest{}
	for _, topic := range topics {
		request.Partitions = append(request.Partitions, proto.ProducePartition{TopicPartition: proto.TopicPartition{Topic: topic}, Batch: batch})
	}
	return request
}

func TestOnlyAcceptedWritesAreTraffic(t *testing.T) {
	n := nodeIn(State{})
	for _, handler := range []handlerFunc{
		replying(&proto.ProduceResponse{Partitions: []proto.ProduceResult{{}, {Status: proto.Status{Code: proto.NotEnoughReplicas}}}}),
		replying(&proto.ProduceResponse{Status: proto.Status{Code: proto.LeaderNotAvailable}}),
		replying(nil), // acks=0
		host.Call.Hangup,
	} {
		c := &call{request: produce("a", "b")}
		if n.Measure(handler).Handle(c); c.ends != 1 {
			t.Errorf("the call was ended %d times", c.ends)
		}
	}
	scrape(t, n).expect(t, series{
		`glasslog_produced_bytes_total{topic="a"}`:                                  200,
		`glasslog_produced_records_total{topic="a"}`:                                4,
		`glasslog_produced_records_total{topic="b"}`:                                2,
		`glasslog_request_duration_seconds_count{api="produce"}`:                    4,
		`glasslog_request_errors_total{api="produce",error="NOT_ENOUGH_REPLICAS"}`:  1,
		`glasslog_request_errors_total{api="produce",error="LEADER_NOT_AVAILABLE"}`: 1,
		`glasslog_request_errors_total{api="produce",error="CONNECTION_CLOSED"}`:    1,
		`glasslog_request_errors_total{api="produce",error="KAFKA_STORAGE_ERROR"}`:  0,
		`glasslog_certificate_expiry_timestamp_seconds`:                             5,
		`glasslog_failed_logins_total`:                                              3,
		`glasslog_denied_requests_total`:                                            4,
	})
}

func TestElectionsAndISRChanges(t *testing.T) {
	n := nodeIn(State{})
	type ids = []proto.NodeID
	for _, e := range []event.Event{
		event.LeaderElected{Rule: event.FromISR},
		event.LeaderElected{Rule: event.AnyReplica},
		event.ISRChanged{From: ids{1, 2}, To: ids{1}},
		event.ISRChanged{From: ids{1, 2}, To: ids{1}},
		event.ISRChanged{From: ids{1}, To: ids{2}},
		event.ISRChanged{From: ids{1}, To: ids{1}, ELR: ids{2}},
	} {
		n.Event(e)
	}
	scrape(t, n).expect(t, series{
		`glasslog_leader_elections_total{rule="isr"}`:    1,
		`glasslog_unclean_leader_elections_total`:        1,
		`glasslog_isr_changes_total{direction="shrink"}`: 3,
		`glasslog_isr_changes_total{direction="expand"}`: 1,
		`glasslog_events_total{kind="isr_changed"}`:      4,
	})
}

func TestSeriesAreBoundedAndStillAddUp(t *testing.T) {
	const topics = 4000
	b, groups := &Broker{}, &Groups{Ends: map[proto.TopicPartition]record.Offset{}}
	b.TopicBytes = map[string]int64{}
	n := nodeIn(State{Broker: b, Groups: groups})
	for i := range topics {
		name := proto.TopicPartition{Topic: fmt.Sprint("t", i)}
		n.Measure(replying(nil)).Handle(&call{request: produce(name.Topic)})
		b.TopicBytes[name.Topic], groups.Ends[name] = int64(i), record.Offset(i)
		groups.All = append(groups.All, group.Tally{Name: fmt.Sprint("g", i), State: proto.GroupEmpty, Committed: []view.Position{{TopicPartition: name}}})
	}
	found := scrape(t, n)
	for metric, want := range map[string]float64{
		"glasslog_produced_bytes_total": 100 * topics,
		"glasslog_log_size_bytes":       topics * (topics - 1) / 2,
		"glasslog_consumer_lag_records": topics * (topics - 1) / 2,
	} {
		if _, sum := found.total(metric); sum != want {
			t.Errorf("%s adds up to %v, want %v", metric, sum, want)
		}
	}
	found.expect(t, series{
		`glasslog_log_size_bytes{topic="t3999"}`:                     3999,
		`glasslog_consumer_lag_records{group="g3999",topic="t3999"}`: 3999,
	})
	if most := 4*maxTopics + 2*maxLags + 150; len(found) > most {
		t.Errorf("%d series, want at most %d", len(found), most)
	}

	n.KeepTopics(map[string]int64{"t1": 0})
	n.Measure(replying(nil)).Handle(&call{request: produce("new")})
	found = scrape(t, n)
	found.expect(t, series{`glasslog_produced_bytes_total{topic="new"}`: 100, `glasslog_produced_bytes_total{topic="t1"}`: 100})
	if count, _ := found.total("glasslog_produced_bytes_total"); count != 3 {
		t.Errorf("%d series are left of t1, new and the others", count)
	}
}

func TestAnyGroupIDCanBeScraped(t *testing.T) {
	led, leaderless := proto.TopicPartition{Topic: "t"}, proto.TopicPartition{Topic: "t", Partition: 1}
	groups := &Groups{Ends: map[proto.TopicPartition]record.Offset{led: 10}}
	long := strings.Repeat("x", maxGroupLabel)
	for _, name := range []string{"", "a\"}\n", "\xfe", "\xff", long + "1", long + "2", other} {
		groups.All = append(groups.All, group.Tally{
			Name: name, State: proto.GroupStable, Members: 1,
			Committed: []view.Position{{TopicPartition: led, Offset: 3}, {TopicPartition: leaderless}},
		})
	}
	groups.All = append(groups.All, group.Tally{Name: "ahead", State: proto.GroupEmpty, Committed: []view.Position{{TopicPartition: led, Offset: 99}}})
	scrape(t, nodeIn(State{Groups: groups})).expect(t, series{
		`glasslog_consumer_lag_records{group="a\"}\n",topic="t"}`:       7,
		"glasslog_consumer_lag_records{group=\"\uFFFD\",topic=\"t\"}":   14,
		`glasslog_consumer_lag_records{group="` + long + `",topic="t"}`: 14,
		`glasslog_consumer_lag_records{group="ahead",topic="t"}`:        0,
		`glasslog_group_members{group="` + long + `"}`:                  2,
		`glasslog_consumer_lag_unknown_partitions`:                      7,
		`glasslog_groups{state="Stable"}`:                               7,
	})
}

// BenchmarkMeasure is all that the metrics add to a write of one batch.
func BenchmarkMeasure(b *testing.B) {
	handler := nodeIn(State{}).Measure(replying(&proto.ProduceResponse{Partitions: make([]proto.ProduceResult, 1)}))
	c := &call{request: produce("orders")}
	for b.Loop() {
		handler.Handle(c)
	}
}
