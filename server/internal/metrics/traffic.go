package metrics

import (
	"maps"
	"sync"
)

const (
	// maxTopics have series of their own in each metric, and the rest are added up as other.
	maxTopics = 500
	other     = "(other)" // no topic can have this name
)

// traffic counts by topic. Topics get their places as they first carry records, since a counter
// cannot move from one series to another.
type traffic struct {
	mutex  sync.Mutex
	topics map[string]flow
}

type flow struct{ producedBytes, producedRecords, fetchedBytes int64 }

func (t *traffic) add(topic string, more flow) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	f, known := t.topics[topic]
	if !known && len(t.topics) >= maxTopics {
		topic, f = other, t.topics[other]
	}
	t.topics[topic] = flow{f.producedBytes + more.producedBytes, f.producedRecords + more.producedRecords, f.fetchedBytes + more.fetchedBytes}
}

// KeepTopics frees the places of the topics that the broker no longer holds.
func (t *traffic) KeepTopics(held map[string]int64) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	maps.DeleteFunc(t.topics, func(topic string, _ flow) bool {
		_, kept := held[topic]
		return !kept && topic != other
	})
}

func (t *traffic) collect(out sink) {
	t.mutex.Lock()
	topics := maps.Clone(t.topics)
	t.mutex.Unlock()
	producedBytes := out.counter("glasslog_produced_bytes_total", "Bytes of batches accepted from producers.", "topic")
	producedRecords := out.counter("glasslog_produced_records_total", "Records accepted from producers.", "topic")
	fetchedBytes := out.counter("glasslog_fetched_bytes_total", "Bytes of batches given to consumers.", "topic")
	for topic, f := range topics {
		producedBytes(f.producedBytes, topic)
		producedRecords(f.producedRecords, topic)
		fetchedBytes(f.fetchedBytes, topic)
	}
}
