package txn_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

var (
	a = proto.TopicPartition{Topic: "a"}
	b = proto.TopicPartition{Topic: "b"}
)

// rig is a cluster in which broker 1 coordinates all transactions, 2 leads a and 3 leads b.
// Its raw requests are for the transactional id "w".
type rig struct {
	*clustertest.Cluster
	t       *testing.T
	process *process // of the latest producer
}

func newRig(t *testing.T, seed uint64, settings ...string) *rig {
	script := "lab cluster --config offsets.topic.num.partitions=1 --config group.initial.rebalance.delay.ms=0"
	for _, setting := range settings {
		script += " --config " + setting
	}
	return &rig{t: t, Cluster: clustertest.New(t, seed, script+`
		kafka-topics.sh --create --topic __transaction_state --replica-assignment 1:2:3
		kafka-topics.sh --create --topic a --replica-assignment 2:3:1
		kafka-topics.sh --create --topic b --replica-assignment 3:2:1
		lab wait 1s`)}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (r *rig) coordinator() proto.NodeID { return r.Leader(proto.TransactionsTopic, 0) }

// failOver kills the coordinator, and waits for the next.
func (r *rig) failOver() {
	old := r.coordinator()
	r.Run(fmt.Sprintf("lab kill %d\nlab until partition.__transaction_state-0.leader != %d\nlab wait 1s", old, old))
}

func (r *rig) figure(name string) int64 {
	r.t.Helper()
	n, err := r.Lab.Figure(name)
	if err != nil {
		r.t.Fatal(err)
	}
	return n
}

func initOf(current *record.Producer) *proto.InitProducerIDRequest {
	return &proto.InitProducerIDRequest{TransactionalID: "w", TransactionTimeoutMs: 60_000, Current: current}
}

func as(p record.Producer) proto.Transaction {
	return proto.Transaction{TransactionalID: "w", Producer: p}
}

func addOf(p record.Producer, partitions ...proto.TopicPartition) *proto.AddPartitionsToTxnRequest {
	return &proto.AddPartitionsToTxnRequest{Transaction: as(p), Partitions: partitions}
}

func endOf(p record.Producer, commit bool) *proto.EndTxnRequest {
	return &proto.EndTxnRequest{Transaction: as(p), Commit: commit}
}

// expect asks the coordinator.
func (r *rig) expect(request proto.Request, want proto.ErrorCode) {
	r.t.Helper()
	got := clustertest.Ask[proto.Response](r.Cluster, r.coordinator(), request).Outcome().Code
	equal(r.t, fmt.Sprintf("%s %+v", request.API().Name, request), got, want)
}

func (r *rig) claim(current *record.Producer) record.Producer {
	r.t.Helper()
	response := clustertest.Ask[*proto.InitProducerIDResponse](r.Cluster, r.coordinator(), initOf(current))
	if response.Failed() {
		r.t.Fatalf("claiming the id: %v", response.Code)
	}
	return response.Producer
}

func (r *rig) write(p record.Producer, tp proto.TopicPartition, sequence int32, value string) proto.ErrorCode {
	var builder record.Builder
	builder.Add(record.Record{Value: []byte(value), Timestamp: 1})
	batch, _ := builder.Build(record.None, nil)
	batch.SetProducer(p, sequence, true)
	return clustertest.Ask[*proto.ProduceResponse](r.Cluster, r.Leader(tp.Topic, tp.Partition), &proto.ProduceRequest{
		Acks: proto.AcksAll, TimeoutMs: 30_000, TransactionalID: "w", Partitions: []proto.ProducePartition{{TopicPartition: tp, Batch: batch}},
	}).Partitions[0].Code
}

// open adds each partition to a transaction, and writes value to it.
func (r *rig) open(p record.Producer, sequence int32, value string, partitions ...proto.TopicPartition) {
	r.t.Helper()
	r.expect(addOf(p, partitions...), proto.NoError)
	for _, tp := range partitions {
		equal(r.t, "writing "+value, r.write(p, tp, sequence, value), proto.NoError)
	}
}

// scan calls visit for each batch that a reader can get, with whether its isolation level hides it.
func (r *rig) scan(tp proto.TopicPartition, committed bool, visit func(batch record.Batch, hidden bool)) {
	r.t.Helper()
	for offset := record.Offset(0); ; {
		result := clustertest.Ask[*proto.FetchResponse](r.Cluster, r.Leader(tp.Topic, tp.Partition), &proto.FetchRequest{
			ReadCommitted: committed, MaxBytes: 1 << 20, Partitions: []proto.FetchPartition{{TopicPartition: tp, Offset: offset, MaxBytes: 1 << 20}},
		}).Partitions[0]
		if result.Failed() {
			r.t.Fatalf("reading %s: %v", tp, result.Code)
		}
		if result.Batches.Len() == 0 {
			return
		}
		filter := producers.NewFilter(result.Aborted)
		for data := result.Batches.Bytes; len(data) > 0; {
			var batch record.Batch
			batch, data, _ = record.Next(data)
			visit(batch, filter.Hides(batch))
			offset = batch.NextOffset()
		}
	}
}

// read gives a partition's values as a read_committed consumer gets them, or else with its markers.
func (r *rig) read(tp proto.TopicPartition, committed bool) string {
	var words []string
	r.scan(tp, committed, func(batch record.Batch, hidden bool) {
		if marker, ok := batch.Marker(); ok && !committed {
			words = append(words, map[bool]string{true: "COMMIT", false: "ABORT"}[marker.Commit])
		} else if !hidden {
			for rec, err := range batch.Records(codec.All) {
				r.must(err)
				words = append(words, string(rec.Value))
			}
		}
	})
	return strings.Join(words, " ")
}

func (r *rig) expectLog(tp proto.TopicPartition, want string) {
	r.t.Helper()
	r.Run("lab wait 1s")
	equal(r.t, tp.String(), r.read(tp, false), want)
}

func (r *rig) options() client.Options {
	return client.Options{Bootstrap: []string{r.Lab.Address(1), r.Lab.Address(2), r.Lab.Address(3)}, Codecs: codec.All}
}

// values reads "name=value name=value".
func values(text string) config.Values {
	v := config.Values{}
	for pair := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(pair, "=")
		v[name] = value
	}
	return v
}

func (r *rig) newProducer(env host.Env, text string) *client.Producer {
	settings, err := config.NewProducer(values(text))
	if err != nil {
		r.t.Fatal(err)
	}
	return client.NewProducer(env, settings, r.options())
}

// producer returns one that has initialized its transactions.
func (r *rig) producer(text string) (p *client.Producer) {
	r.t.Helper()
	r.Do(func(env host.Env) {
		r.process = &process{Env: env}
		p = r.newProducer(r.process, "transactional.id=w "+text)
	})
	r.must(r.await(p.InitTransactions))
	return p
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) await(call func(done func(error))) (err error) {
	r.t.Helper()
	ended := false
	r.Do(func(host.Env) { call(func(e error) { err, ended = e, true }) })
	r.Until(func() bool { return ended })
	return err
}

func (r *rig) send(p *client.Producer, tp proto.TopicPartition, value string) error {
	r.t.Helper()
	return r.await(func(done func(error)) {
		p.Send(client.Outgoing{Topic: tp.Topic, Value: []byte(value)}, func(d client.Delivery) { done(d.Err) })
	})
}

// begin opens a transaction and writes value to each partition.
func (r *rig) begin(p *client.Producer, value string, partitions ...proto.TopicPartition) {
	r.t.Helper()
	r.must(p.BeginTransaction())
	for _, tp := range partitions {
		r.must(r.send(p, tp, value))
	}
}

func (r *rig) expectError(err error, code proto.ErrorCode, mustAbort bool) {
	r.t.Helper()
	if proto.StatusOf(err, proto.UnknownServerError).Code != code || errors.Is(err, client.ErrMustAbort) != mustAbort {
		r.t.Errorf("got error %v, want %v with must abort %t", err, code, mustAbort)
	}
}
