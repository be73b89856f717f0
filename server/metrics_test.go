package server_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
)

func metricsOf(t testing.TB, s *server.Server) string {
	t.Helper()
	response, err := http.Get("http://" + s.HTTPAddr() + "/metrics")
	check(t, err)
	defer response.Body.Close()
	text := string(must(io.ReadAll(response.Body))(t))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("status %d: %s", response.StatusCode, text)
	}
	return text
}

// awaitSum waits until the series that begin with a pattern add up to something that holds.
func awaitSum(t testing.TB, s *server.Server, pattern string, holds func(sum float64) bool) {
	t.Helper()
	series := regexp.MustCompile(`(?m)^` + pattern + `.* (\S+)$`)
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	for ctx := deadline(t); ; <-poll.C {
		found, sum := series.FindAllStringSubmatch(metricsOf(t, s), -1), 0.0
		for _, match := range found {
			sum += must(strconv.ParseFloat(match[1], 64))(t)
		}
		if len(found) > 0 && holds(sum) {
			return
		}
		if ctx.Err() != nil {
			t.Fatalf("%s adds up to %v over %q", pattern, sum, found)
		}
	}
}

func exactly(want float64) func(float64) bool { return func(sum float64) bool { return sum == want } }

func between(low, high float64) func(float64) bool {
	return func(sum float64) bool { return low <= sum && sum <= high }
}

// watched is three nodes with a topic "t", each of whose partitions has one replica.
func watched(t testing.TB, partitions int32) (*server.Server, *client.Admin) {
	s := startReady(t, server.Options{Brokers: 3, HTTP: "127.0.0.1:0", Config: map[string]string{"offsets.topic.num.partitions": "3"}})
	admin := must(client.NewAdmin(client.Options{Bootstrap: s.Addrs()}))(t)
	t.Cleanup(admin.Close)
	check(t, admin.CreateTopic(deadline(t), client.NewTopic{Name: "t", Partitions: partitions, ReplicationFactor: 1}))
	return s, admin
}

func fill(t testing.TB, s *server.Server, partition int32, records, bytes int) {
	producer := must(client.NewProducer(client.Options{Bootstrap: s.Addrs()}))(t)
	for range records {
		must(producer.Send(deadline(t), client.Record{Topic: "t", Partition: &partition, Value: make([]byte, bytes)}))(t)
	}
	check(t, producer.Close(deadline(t)))
}

func TestMetricsFollowTrafficAndLagAndMatchTheirDocs(t *testing.T) {
	s, admin := watched(t, 3)
	offsets := map[client.TopicPartition]int64{}
	for partition := range int32(3) {
		fill(t, s, partition, 10, 1000)
		offsets[client.TopicPartition{Topic: "t", Partition: partition}] = int64(partition)
	}
	consumer := must(client.NewConsumer(client.Options{Bootstrap: s.Addrs(), Settings: map[string]string{"auto.offset.reset": "earliest"}}))(t)
	check(t, consumer.AssignTopic(deadline(t), "t"))
	check(t, consume(deadline(t), consumer, 30))
	check(t, consumer.Close())
	check(t, admin.SetGroupOffsets(deadline(t), "g", offsets))
	connect(t, s.Addrs()[0]).ask("no_such_request", nil)

	for pattern, holds := range map[string]func(float64) bool{
		`glasslog_ready`:                            exactly(3),
		`glasslog_controller_active`:                exactly(1),
		`glasslog_brokers.*"active"`:                exactly(3),
		`glasslog_partitions`:                       exactly(6),
		`glasslog_leader_partitions`:                exactly(6),
		`glasslog_logs.*"open"`:                     exactly(3 + 9),
		`glasslog_produced_records_total.*"t"`:      exactly(30),
		`glasslog_produced_bytes_total.*"t"`:        between(30_000, 33_000),
		`glasslog_fetched_bytes_total.*"t"`:         between(30_000, 33_000),
		`glasslog_log_size_bytes.*"t"`:              between(30_000, 33_000),
		`glasslog_replicated_bytes_total`:           between(1, 3000),
		`glasslog_disk_sync_duration_seconds_count`: between(30, 1000),
		`glasslog_warnings_total`:                   exactly(1),
		// The coordinator leads one of the partitions, and has no replica of the other two.
		`glasslog_consumer_lag_records.group="g"`:  exactly(10 + 9 + 8),
		`glasslog_consumer_lag_unknown_partitions`: exactly(0),
	} {
		awaitSum(t, s, pattern, holds)
	}

	served := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?m)^# TYPE (glasslog_\w+)`).FindAllStringSubmatch(metricsOf(t, s), -1) {
		served[match[1]] = true
	}
	for _, file := range []string{"docs/monitoring.md", "docs/operations.md", "deploy/alerts.yml"} {
		named := map[string]bool{}
		for _, name := range regexp.MustCompile(`\bglasslog_\w+`).FindAllString(string(must(os.ReadFile("../"+file))(t)), -1) {
			name = strings.TrimSuffix(strings.TrimSuffix(name, "_bucket"), "_count")
			if named[name] = true; !served[name] {
				t.Errorf("%s names %s, which no node serves", file, name)
			}
		}
		for name := range served {
			if file == "docs/monitoring.md" && !named[name] {
				t.Errorf("%s lacks %s", file, name)
			}
		}
	}

	check(t, admin.DeleteTopic(deadline(t), "t"))
	awaitSum(t, s, `glasslog_logs.*"open"`, exactly(9))
	awaitSum(t, s, `(?:glasslog_produced_bytes_total.*"t"|glasslog_ready)`, exactly(3))
}

func TestMetricsShowWhatAMoveHasLeft(t *testing.T) {
	s, admin := watched(t, 1)
	fill(t, s, 0, 8, 900_000)
	leader := must(admin.Topics(deadline(t), "t"))(t)[0].Partitions[0].Leader
	const rate = "leader.replication.throttled.rate"
	check(t, admin.AlterSettings(deadline(t), client.BrokerResource(leader), map[string]string{rate: "1"}))
	check(t, admin.AlterSettings(deadline(t), client.TopicResource("t"), map[string]string{"leader.replication.throttled.replicas": "*"}))
	check(t, admin.Reassign(deadline(t), "t", 0, []int32{leader%3 + 1}))
	awaitSum(t, s, `glasslog_reassigning_partitions`, exactly(1))
	awaitSum(t, s, `glasslog_reassignment_remaining_bytes`, between(7*900_000, 8*901_000))
	awaitSum(t, s, fmt.Sprintf(`glasslog_follower_lag_records.follower="%d"`, leader%3+1), between(7, 8))
	awaitSum(t, s, `glasslog_under_replicated_partitions`, exactly(0))

	check(t, admin.AlterSettings(deadline(t), client.BrokerResource(leader), nil, rate))
	awaitSum(t, s, `glasslog_reassigning_partitions`, exactly(0))
	awaitSum(t, s, `glasslog_reassignment_remaining_bytes`, exactly(0))
}

// BenchmarkScrape times /metrics of three nodes with 4,000 partitions, all of which ten groups read.
func BenchmarkScrape(b *testing.B) {
	const partitions = 4000
	s, admin := watched(b, partitions)
	offsets := map[client.TopicPartition]int64{}
	for partition := range int32(partitions) {
		offsets[client.TopicPartition{Topic: "t", Partition: partition}] = 0
	}
	for group := range 10 {
		check(b, admin.SetGroupOffsets(deadline(b), fmt.Sprint("g", group), offsets))
	}
	awaitSum(b, s, `glasslog_logs.*"open"`, exactly(partitions+9))
	awaitSum(b, s, `glasslog_groups`, exactly(10))
	text := ""
	for b.Loop() {
		text = metricsOf(b, s)
	}
	b.ReportMetric(float64(strings.Count(text, "\nglasslog_")), "series")
}
