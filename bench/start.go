package main

import "time"

var (
	untilReady      = &column{"Until ready, ms", 0}
	untilFirstWrite = &column{"Until a new topic confirms a write, ms", 0}
)

var emptyStart = &scenario{
	name:    "empty",
	partOf:  []string{"start"},
	title:   "From exec, with an empty directory",
	rounds:  5,
	systems: []string{"glasslog-safe-1"},
	suits:   glasslogWithFranz,
	measure: measureEmptyStart,
	columns: []*column{untilReady, untilFirstWrite},
	targets: []target{{of: untilReady, bound: 150}},
}

func measureEmptyStart(t *trial) (figures, error) {
	c, err := newCluster(t, 0)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	if err := c.startAll(); err != nil {
		return nil, err
	}
	ready, topic := time.Since(began), uniqueTopic()
	if err := c.createTopic(topic, 1); err != nil {
		return nil, err
	}
	err = t.writeToAll(c, topic, 1)
	return figures{untilReady: milliseconds(ready), untilFirstWrite: milliseconds(time.Since(began))}, err
}
