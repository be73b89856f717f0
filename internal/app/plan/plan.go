// Package plan is the arithmetic of sizing a topic: how many partitions and how much disk it
// needs, and where its keys go. The package knows nothing of the browser.
package plan

import (
	"fmt"
	"math"
	"time"
)

// Needs is what a topic is for. Rates are in records a second.
type Needs struct {
	Topic             string
	Peak, Average     float64
	Size              int64 // of a record, in bytes
	Retention, Outage time.Duration
	Speed             float64 // of one consumer
	WriteSpeed        float64 // of one partition, or 0 if it has not been measured
	HeadroomPercent   float64
	Brokers, Replicas int
}

// Plan is a topic that meets the needs, with the steps that lead to it.
type Plan struct {
	Needs
	PartitionRate float64 // what one partition can carry
	Bare          float64 // the partitions that just carry the peak
	Padded        float64 // those with headroom
	Partitions    int
	Consumers     int // the fewest that keep up with the peak, if they could share it evenly

	Backlog float64 // the records that an outage at the peak leaves
	Spare   float64 // the rate at which a full group works it off
	Bytes   float64 // on all disks together
}

// A topic's default max.message.bytes holds a record of up to largestPlain bytes and batchOverhead.
const (
	largestPlain  = 1_000_000
	batchOverhead = 48_588
)

// Make works a plan out.
func Make(n Needs) Plan {
	p := Plan{Needs: n, PartitionRate: n.Speed}
	if n.WriteSpeed > 0 {
		p.PartitionRate = min(n.Speed, n.WriteSpeed)
	}
	p.Bare = n.Peak / p.PartitionRate
	p.Padded = p.Bare * (100 + n.HeadroomPercent) / 100
	p.Partitions = roundUp(p.Padded/float64(n.Brokers)) * n.Brokers
	p.Consumers = roundUp(n.Peak / n.Speed)
	p.Backlog = n.Peak * n.Outage.Seconds()
	if spare := float64(p.Partitions)*n.Speed - n.Peak; spare > n.Peak*noise {
		p.Spare = spare
	}
	p.Bytes = n.Average * float64(n.Size) * n.Retention.Seconds() * float64(n.Replicas)
	return p
}

// noise is well above the error of dividing decimals, which must not cost a partition.
const noise = 1e-12

func roundUp(x float64) int { return int(math.Ceil(x * (1 - noise))) }

// EvenGroups lists the sizes of group that keep up and give each member as many partitions.
func (p Plan) EvenGroups() (sizes []int) {
	for size := p.Consumers; size <= p.Partitions; size++ {
		if p.Partitions%size == 0 {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// ReplicasPerBroker is exact, as the partitions are a multiple of the brokers.
func (p Plan) ReplicasPerBroker() int { return p.Partitions / p.Brokers * p.Replicas }

// LargeRecords reports whether Kafka's defaults would refuse a record.
func (p Plan) LargeRecords() bool { return p.Size > largestPlain }

// Command creates the topic. It asks for two in-sync replicas only where one broker may still fail.
func (p Plan) Command() string {
	command := fmt.Sprintf("kafka-topics.sh --bootstrap-server localhost:9092 --create --topic %s --partitions %d --replication-factor %d"+
		" --config min.insync.replicas=%d --config retention.ms=%d",
		p.Topic, p.Partitions, p.Replicas, min(2, max(1, p.Replicas-1)), p.Retention.Milliseconds())
	if p.LargeRecords() {
		command += fmt.Sprintf(" --config max.message.bytes=%d", p.Size+batchOverhead)
	}
	return command
}
