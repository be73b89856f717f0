package main

import "time"

var (
	dataOnDisk   = &column{"Data at the end, GB", 1}
	firstPeak    = &column{"Peak RSS with a tenth of it, MB", 0}
	finalPeak    = &column{"Peak RSS with all of it, MB", 0}
	untilServing = &column{"After kill -9, until all partitions serve, ms", 0}
)

// The start after a crash is measured here because it needs the same data, which takes long to write.
var memory = &scenario{
	name:    "memory",
	partOf:  []string{"start"},
	title:   "With ten times the data: memory, and a start after a crash",
	rounds:  1,
	systems: []string{"glasslog-kafka-1"},
	suits:   glasslogWithFranz,
	measure: measureMemory,
	columns: []*column{dataOnDisk, firstPeak, finalPeak, untilServing},
	targets: []target{{of: firstPeak, bound: 64}, {of: finalPeak, bound: 64}, {of: untilServing, bound: 2000}},
}

func measureMemory(t *trial) (figures, error) {
	c, err := startCluster(t, 0)
	if err != nil {
		return nil, err
	}
	topic := uniqueTopic()
	l, err := t.startLoad(c, topic, loadStyle{})
	if err != nil {
		return nil, err
	}
	records := max(t.records, lap)
	measured := figures{dataOnDisk: 10 * float64(records) * recordSize / 1e9}
	if err := l.pass(records); err != nil {
		return nil, err
	}
	if measured[firstPeak], err = largestMemory(t.counted, peakResident); err != nil {
		return nil, err
	}
	// Not settled, so that the kill finds the window full.
	if err := l.write(9 * records); err != nil {
		return nil, err
	}
	if measured[finalPeak], err = largestMemory(t.counted, peakResident); err != nil {
		return nil, err
	}
	t.counted[0].kill()
	l.stop()

	began := time.Now()
	if err := c.restart(0); err != nil {
		return nil, err
	}
	if err := t.writeToAll(c, topic, loadPartitions); err != nil {
		return nil, err
	}
	err = t.readFromAll(c, topic)
	measured[untilServing] = milliseconds(time.Since(began))
	return measured, err
}
