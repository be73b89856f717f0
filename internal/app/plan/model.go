package plan

import (
	"fmt"
	"math"
	"time"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/sim/script"
)

// The most that a model has, so that a phone can play it for a good while.
const (
	modelPartitions = 24
	modelRate       = 500
	modelByteRate   = 100_000
)

// Model is a plan at a size that the lab can play. It has a consumer for each partition, which is
// busy for the same share of its time as in the plan.
type Model struct {
	Plan
	Scaled bool
	Work   time.Duration // that a consumer spends on a record
}

// Model scales the plan down, if it must.
func (p Plan) Model() Model {
	m := Model{Plan: p}
	m.Brokers = min(p.Brokers, sim.MaxBrokers)
	m.Replicas = min(p.Replicas, m.Brokers)
	m.Partitions = min(p.Partitions, modelPartitions/m.Brokers*m.Brokers)
	m.Peak = min(modelRate, math.Ceil(p.Peak*float64(m.Partitions)/float64(p.Partitions)))
	m.Size = min(p.Size, modelByteRate/int64(m.Peak))
	m.Scaled = m.Brokers < p.Brokers || m.Partitions < p.Partitions || m.Peak != p.Peak || m.Size < p.Size
	m.Work = time.Duration(p.Busy() * float64(m.Partitions) / m.Peak * float64(time.Second)).Round(time.Microsecond)
	return m
}

// Busy is the share of its time that each member of a full group works at the peak.
func (p Plan) Busy() float64 { return p.Peak / p.Speed / float64(p.Partitions) }

// Script starts the model, and ends by printing a note. The producer takes partitions in turn,
// since the plan assumes an even spread. A poll is about a second's work.
func (m Model) Script(note string) string {
	return fmt.Sprintf(`lab cluster --brokers %[1]d --config offsets.topic.num.partitions=%[1]d
%[2]s
lab consume worker --topic %[3]s --group workers --members %[4]d --work %[5]dus --config max.poll.records=%[6]d --config auto.offset.reset=earliest
lab until group.workers.stable == 1
lab produce source --topic %[3]s --rate %[7]d --size %[8]d --config partitioner.class=round-robin
lab wait 2s
echo %[9]s
`, m.Brokers, m.Command(), m.Topic, m.Partitions, m.Work.Microseconds(), min(500, 1+int64(time.Second/max(1, m.Work))), int(m.Peak), m.Size, script.Quote(note))
}
