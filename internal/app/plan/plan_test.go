package plan

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/sim"
)

func read(changes map[Field]string) (Plan, map[Field]Problem) {
	typed := map[Field]string{
		Peak: "6000", Size: "1 KB", Retention: "7 d", Speed: "2000", Outage: "1 min", Headroom: "50", Brokers: "3", Replicas: "3", Topic: "orders",
	}
	maps.Copy(typed, changes)
	return Read(typed)
}

func planned(t *testing.T, changes map[Field]string) Plan {
	t.Helper()
	p, problems := read(changes)
	if len(problems) > 0 {
		t.Fatalf("%v is refused: %v", changes, problems)
	}
	return p
}

func TestWorkedExamples(t *testing.T) {
	p := planned(t, nil)
	if p.Padded != 4.5 || p.Partitions != 6 || p.Backlog != 360_000 || p.Spare != 6000 || p.Bytes != 6000*1000*604800*3 ||
		p.ReplicasPerBroker() != 6 || !slices.Equal(p.EvenGroups(), []int{3, 6}) {
		t.Errorf("got %+v", p)
	}
	for want, changes := range map[int]map[Field]string{
		12: {Peak: "5000", Speed: "800"},
		7:  {Peak: "5000", Speed: "800", Headroom: "0", Brokers: "1", Replicas: "1"},
		9:  {WriteSpeed: "1000"},
		30: {Peak: "21", Speed: "0.7", Headroom: "0"}, // the quotient is 30.000000000000004
	} {
		if got := planned(t, changes).Partitions; got != want {
			t.Errorf("%v gives %d partitions, want %d", changes, got, want)
		}
	}
	if p := planned(t, map[Field]string{Headroom: "0", Average: "600"}); p.Spare != 0 || p.Bytes != 600*1000*604800*3 {
		t.Errorf("with no headroom and a low average, got %+v", p)
	}
}

func TestFieldsAreReadAsPeopleTypeThem(t *testing.T) {
	want := planned(t, nil)
	for field, texts := range map[Field][]string{
		Peak: {" 6,000 ", "6 000", "6K", "0.6万", "6000/s"}, Size: {"1000", "1kb", ".001 MB"}, Headroom: {"50 %"},
		Retention: {"168h", "7 Days", "7天", "1 week", "604800000 ms"}, Topic: {" orders\t"}, Average: {" "},
	} {
		for _, text := range texts {
			if got := planned(t, map[Field]string{field: text}); got != want {
				t.Errorf("%s %q gives %+v", field, text, got)
			}
		}
	}
}

func TestBadFieldsAreRefusedByName(t *testing.T) {
	for _, c := range []struct {
		field Field
		fault Fault
		texts []string
	}{
		{Peak, NotNumber, []string{"", "many", "1,5", "0,500", "NaN", "Inf", "1e3", "0x10", strings.Repeat("9", 400)}},
		{Peak, OutOfRange, []string{"0", "-5", "100000001"}}, {Speed, OutOfRange, []string{"0"}},
		{Size, NotSize, []string{"1 KBs"}}, {Size, OutOfRange, []string{"1 GB", "0"}},
		{Retention, NotDuration, []string{"7", "1h30m"}}, {Retention, OutOfRange, []string{"99999999999 d"}},
		{Brokers, NotWhole, []string{"2.5"}}, {Replicas, AboveBrokers, []string{"4"}}, {Average, AbovePeak, []string{"6001"}},
		{Topic, NotTopic, []string{"", "a b", "a; lab kill 1", "<u>", "__consumer_offsets", "--list"}},
	} {
		for _, text := range c.texts {
			if _, problems := read(map[Field]string{c.field: text}); len(problems) != 1 || problems[c.field].Fault != c.fault {
				t.Errorf("%s %q gives %v, want fault %d", c.field, text, problems, c.fault)
			}
		}
	}
	if _, problems := read(map[Field]string{Peak: "100000000", Speed: "0.01"}); problems[Peak].Fault != TooManyPartitions {
		t.Errorf("fifteen billion partitions give %v", problems)
	}
}

// backlogAfter runs a model, and gives how many seconds' worth of records then wait for a consumer.
func backlogAfter(t *testing.T, m Model, script string, wait time.Duration) float64 {
	t.Helper()
	lab := sim.New(sim.Options{Seed: 1})
	output, err := lab.Run(fmt.Sprintf("%slab wait %v\nlab expect topic.orders.partitions == %d\nlab expect ledger.acked >= %d",
		script, wait, m.Partitions, int(m.Peak*wait.Seconds())))
	if err != nil || output != "Created topic orders.\nit's a note\n" {
		t.Fatalf("%v\n%s\nprinted %q", err, script, output)
	}
	ledger := lab.Result().Ledger
	return float64(ledger.Sent-ledger.Processed) / m.Peak
}

func TestAPlanRunsAndItsConsumersKeepUp(t *testing.T) {
	for name, c := range map[string]struct {
		changes map[Field]string
		scaled  bool
		wait    time.Duration
	}{
		"as it is":      {map[Field]string{Peak: "40", Speed: "10"}, false, 20 * time.Second},
		"one broker":    {map[Field]string{Peak: "10", Speed: "1k", Brokers: "1", Replicas: "1"}, false, 20 * time.Second},
		"the lesson's":  {nil, true, 5 * time.Second},
		"huge":          {map[Field]string{Peak: "5,000,000", Speed: "5", Headroom: "0", Size: "5 MB", Brokers: "200", Replicas: "12"}, true, 10 * time.Second},
		"slow handlers": {map[Field]string{Peak: "2", Speed: "0.02"}, true, 2 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			p := planned(t, c.changes)
			m := p.Model()
			if busy := m.Work.Seconds() * m.Peak / float64(m.Partitions); m.Scaled != c.scaled || math.Abs(busy-p.Busy()) > 0.001 {
				t.Errorf("the plan is %.3f busy, and its model %.3f: %+v", p.Busy(), busy, m)
			}
			// Records are in hand for Work, one has just been sent, and the network takes a moment.
			allowed := m.Work.Seconds() + 1/m.Peak + 0.5
			if got := backlogAfter(t, m, m.Script("it's a note"), c.wait); got > allowed {
				t.Errorf("the group is %.1f s behind", got)
			}
		})
	}
}

func TestAGroupSmallerThanPlannedFallsBehind(t *testing.T) {
	m := planned(t, map[Field]string{Peak: "40", Speed: "10"}).Model()
	short := strings.Replace(m.Script("it's a note"), "--members 6", fmt.Sprint("--members ", m.Consumers-1), 1)
	if got := backlogAfter(t, m, short, 20*time.Second); got < 4 {
		t.Errorf("%d consumers are only %.1f s behind", m.Consumers-1, got)
	}
}

func TestTheCommandLetsLargeRecordsIn(t *testing.T) {
	for _, bytes := range []string{"1000000", "3000000"} {
		p := planned(t, map[Field]string{Size: bytes})
		if _, err := sim.New(sim.Options{Seed: 1}).Run(p.Command() + "\nlab produce p --topic orders --count 1 --size " + bytes +
			" --config max.request.size=4000000\nlab until ledger.acked == 1 --timeout 5s"); err != nil {
			t.Errorf("%s bytes: %v", bytes, err)
		}
	}
}

func TestKeysGoWhereAProducerPutsThem(t *testing.T) {
	placed, _ := Place("\uFEFForder-1001\r\n\n  \n订单 1\n", 6, 12)
	if len(placed) != 2 || placed[0] != (Placement{"order-1001", 297523878, 0, 6}) { // as in Kafka
		t.Fatalf("got %+v", placed)
	}
	if _, err := sim.New(sim.Options{Seed: 1}).Run(fmt.Sprintf(`kafka-topics.sh --create --topic t --partitions 12
lab produce p --topic t --key '订单 1' --count 1
lab until partition.t-%d.end == 1 --timeout 5s`, placed[1].After)); err != nil {
		t.Error(err)
	}
	for _, keys := range []string{strings.Repeat("k\n", MaxKeys+1), strings.Repeat("k", MaxKeysBytes+1)} {
		if _, ok := Place(keys, 1, 2); ok {
			t.Errorf("%d bytes of keys were taken", len(keys))
		}
	}
}

func TestTheShareThatMovesIsThatOfRealKeys(t *testing.T) {
	var keys strings.Builder
	for i := range MaxKeys {
		fmt.Fprintln(&keys, "order", i)
	}
	for _, counts := range [][2]int32{{6, 12}, {12, 18}, {12, 13}, {12, 4}, {5, 5}} {
		placed, _ := Place(keys.String(), counts[0], counts[1])
		moved := len(slices.DeleteFunc(placed, func(p Placement) bool { return p.Before == p.After }))
		if want := Moving(counts[0], counts[1]); math.Abs(float64(moved)/MaxKeys-want) > 0.05 {
			t.Errorf("from %d to %d, %d keys move, not %.2f of them", counts[0], counts[1], moved, want)
		}
	}
}
