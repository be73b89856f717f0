package plan

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Field names one of the needs.
type Field string

// The fields. Average and WriteSpeed may be left empty.
const (
	Peak       Field = "peak"
	Size       Field = "size"
	Retention  Field = "retention"
	Speed      Field = "speed"
	Average    Field = "average"
	WriteSpeed Field = "write"
	Outage     Field = "outage"
	Headroom   Field = "headroom"
	Brokers    Field = "brokers"
	Replicas   Field = "replicas"
	Topic      Field = "topic"
)

// Fault is what is wrong with a field.
type Fault int

// The faults.
const (
	NotNumber Fault = iota + 1
	NotWhole
	NotSize
	NotDuration
	OutOfRange
	AbovePeak
	AboveBrokers
	NotTopic
	TooManyPartitions
)

// Problem is a fault and, for OutOfRange, the range as it may be typed.
type Problem struct {
	Fault       Fault
	Least, Most string
}

// quantity is a kind of field: its units by their names in lower case, and the fault of all else.
type quantity struct {
	units map[string]float64
	fault Fault
}

var (
	rate    = quantity{map[string]float64{"": 1, "/s": 1, "k": 1e3, "万": 1e4}, NotNumber}
	count   = quantity{map[string]float64{"": 1}, NotWhole}
	percent = quantity{map[string]float64{"": 1, "%": 1}, NotNumber}
	size    = quantity{map[string]float64{
		"": 1, "b": 1, "byte": 1, "bytes": 1, "字节": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	}, NotSize}
	// A bare number is refused: it could be days or, as in retention.ms, milliseconds.
	seconds = quantity{map[string]float64{
		"ms": 1e-3, "毫秒": 1e-3, "s": 1, "sec": 1, "second": 1, "seconds": 1, "秒": 1,
		"m": 60, "min": 60, "minute": 60, "minutes": 60, "分钟": 60, "h": 3600, "hour": 3600, "hours": 3600, "小时": 3600,
		"d": 86400, "day": 86400, "days": 86400, "天": 86400, "week": 604800, "weeks": 604800, "周": 604800,
	}, NotDuration}

	// Commas and spaces count only between thousands, since 1,5 may mean one and a half.
	numberForm = regexp.MustCompile(`^(-?(?:[1-9]\d{0,2}(?:[, ]\d{3})+|\d*)(?:\.\d+)?)\s*(\D*)$`)
	ungroup    = strings.NewReplacer(",", "", " ", "")
)

func (q quantity) read(text string) (n float64, ok bool) {
	found := numberForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if found == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(ungroup.Replace(found[1]), 64)
	unit, known := q.units[found[2]]
	return n * unit, err == nil && known && (q.fault != NotWhole || !strings.Contains(found[1], "."))
}

// Read makes a plan from fields as they were typed, or says what is wrong with each.
func Read(typed map[Field]string) (Plan, map[Field]Problem) {
	problems := map[Field]Problem{}
	field := func(f Field, q quantity, least, most string) float64 {
		n, ok := q.read(typed[f])
		low, _ := q.read(least)
		high, _ := q.read(most)
		if !ok {
			problems[f] = Problem{Fault: q.fault}
		} else if n < low || n > high {
			problems[f] = Problem{OutOfRange, least, most}
		}
		return n
	}
	duration := func(f Field, least string) time.Duration {
		return time.Duration(field(f, seconds, least, "3650 d") * float64(time.Second)).Round(time.Millisecond)
	}
	const fastest = "100,000,000"
	n := Needs{
		Topic: strings.TrimSpace(typed[Topic]), Peak: field(Peak, rate, "1", fastest), Speed: field(Speed, rate, "0.01", fastest),
		Size: int64(roundUp(field(Size, size, "1 B", "100 MB"))), Retention: duration(Retention, "1 s"), Outage: duration(Outage, "0 s"),
		HeadroomPercent: field(Headroom, percent, "0%", "1,000%"),
		Brokers:         int(field(Brokers, count, "1", "1,000")), Replicas: int(field(Replicas, count, "1", "1,000")),
	}
	if n.Average = n.Peak; strings.TrimSpace(typed[Average]) != "" {
		n.Average = field(Average, rate, "0.01", fastest)
	}
	if strings.TrimSpace(typed[WriteSpeed]) != "" {
		n.WriteSpeed = field(WriteSpeed, rate, "1", fastest)
	}
	if status := proto.CheckTopicName(n.Topic); status.Failed() || proto.IsInternalTopic(n.Topic) || strings.HasPrefix(n.Topic, "-") {
		problems[Topic] = Problem{Fault: NotTopic}
	}
	if len(problems) > 0 {
		return Plan{}, problems
	}
	p := Make(n)
	if n.Average > n.Peak {
		problems[Average] = Problem{Fault: AbovePeak}
	}
	if n.Replicas > n.Brokers {
		problems[Replicas] = Problem{Fault: AboveBrokers}
	}
	if p.Partitions > MaxPartitions {
		problems[Peak] = Problem{Fault: TooManyPartitions}
	}
	return p, problems
}
