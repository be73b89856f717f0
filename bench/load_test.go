package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

type stored struct {
	partition int32
	value     []byte
}

// faultyBroker confirms what it is sent, and at a flush delivers that after a fault has had its way.
type faultyBroker struct {
	fault      func([]stored) []stored
	refusal    error
	confirmed  func(int32, error)
	log        []stored
	deliveries chan []stored
}

func (b *faultyBroker) createTopic(string, int) error        { return nil }
func (b *faultyBroker) newConsumer(string) (consumer, error) { return b, nil }
func (b *faultyBroker) close()                               {}

func (b *faultyBroker) newProducer(_ string, _ bool, confirmed func(int32, error)) (producer, error) {
	b.confirmed, b.deliveries = confirmed, make(chan []stored, 1)
	return b, nil
}

func (b *faultyBroker) send(_ context.Context, partition int32, value []byte) error {
	b.log = append(b.log, stored{partition, slices.Clone(value)})
	b.confirmed(partition, b.refusal)
	return nil
}

func (b *faultyBroker) flush(context.Context) error {
	b.deliveries <- b.fault(b.log)
	return nil
}

func (b *faultyBroker) poll(ctx context.Context, each func(int32, []byte) error) (err error) {
	select {
	case records := <-b.deliveries:
		for i := 0; i < len(records) && err == nil; i++ {
			err = each(records[i].partition, records[i].value)
		}
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func passThrough(t *testing.T, b *faultyBroker, patience time.Duration) (figures, error) {
	s := &scenario{measure: func(tr *trial) (figures, error) {
		l, err := tr.startLoad(b, "topic", loadStyle{})
		if err != nil {
			return nil, err
		}
		l.patience = patience
		return figures{rate: 1}, l.pass(2 * lap)
	}}
	return runTrial(t.Context(), options{dir: t.TempDir(), timeout: time.Minute}, s, &row{})
}

func intact(log []stored) []stored { return log }

func TestASoundBrokerPasses(t *testing.T) {
	if measured, err := passThrough(t, &faultyBroker{fault: intact}, patience); err != nil || measured[rate] != 1 {
		t.Fatalf("got %v, %v", measured, err)
	}
}

func TestAFaultFailsTheTrial(t *testing.T) {
	for name, test := range map[string]struct {
		fault func([]stored) []stored
		want  string
	}{
		"missing":         {func(log []stored) []stored { return slices.Delete(log, 70, 71) }, "record 6 of partition 1 is not"},
		"duplicated":      {func(log []stored) []stored { return slices.Insert(log, 70, log[70]) }, "record 7 of partition 1 is not"},
		"last duplicated": {func(log []stored) []stored { return append(log, log[len(log)-1]) }, "record 128 of partition 11 is not"},
		"reordered":       {func(log []stored) []stored { log[70], log[71] = log[71], log[70]; return log }, "record 6 of partition 1 is not"},
		"altered":         {func(log []stored) []stored { log[70].value[recordSize-1] ^= 1; return log }, "record 6 of partition 1 is not"},
		"cut short":       {func(log []stored) []stored { log[70].value = log[70].value[:100]; return log }, "record 6 of partition 1 is not"},
		"misplaced":       {func(log []stored) []stored { log[0].partition = 1; return log }, "record 0 of partition 1 is not"},
		"out of range":    {func(log []stored) []stored { log[0].partition = 12; return log }, "partition 12, to which none was sent"},
		"never sent":      {func(log []stored) []stored { return append(log, stored{0, valueAt(0, 128)}) }, "1536 records were sent, but 1537 were read"},
	} {
		t.Run(name, func(t *testing.T) {
			measured, err := passThrough(t, &faultyBroker{fault: test.fault}, patience)
			if err == nil || !strings.Contains(err.Error(), test.want) || measured != nil {
				t.Fatalf("got %v and %v, want no figures and %q", measured, err, test.want)
			}
		})
	}
}

func TestALostLastRecordFailsTheTrial(t *testing.T) {
	b := &faultyBroker{fault: func(log []stored) []stored { return log[:len(log)-1] }}
	if _, err := passThrough(t, b, time.Millisecond); err == nil || !strings.Contains(err.Error(), "1536 records were confirmed, but only") {
		t.Fatalf("got %v", err)
	}
}

func TestARefusedRecordFailsTheTrial(t *testing.T) {
	refusal := errors.New("no room")
	if _, err := passThrough(t, &faultyBroker{fault: intact, refusal: refusal}, patience); !errors.Is(err, refusal) {
		t.Fatalf("got %v", err)
	}
}
