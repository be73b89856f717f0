package main

import "time"

var (
	untilWritable       = &column{"Until all partitions confirm writes, ms", 0}
	loadLength          = &column{"Load, s", 0}
	partitionElections  = &column{"Elections of partition leaders", 0}
	controllerElections = &column{"Elections of controllers", 0}
)

var (
	partitionLeader  = variant{"a leader of partitions", 0}
	controllerLeader = variant{"the controllers' leader too", 1}
)

var failover = &scenario{
	name:     "kill",
	partOf:   []string{"failover"},
	title:    "From kill -9 of a leader under full load",
	rounds:   3,
	systems:  []string{"glasslog-kafka-3"},
	suits:    replicatedGlasslog,
	variants: []variant{partitionLeader, controllerLeader},
	measure:  measureFailover,
	columns:  []*column{untilWritable},
	targets:  []target{{of: untilWritable, bound: 2000}},
}

var elections = &scenario{
	name:    "elections",
	partOf:  []string{"failover"},
	title:   "Under full load with no fault",
	rounds:  1,
	systems: []string{"glasslog-kafka-3", "glasslog-safe-3"},
	suits:   replicatedGlasslog,
	measure: measureElections,
	columns: []*column{loadLength, partitionElections, controllerElections},
	targets: []target{{of: partitionElections, everyRound: true}, {of: controllerElections, everyRound: true}},
}

func measureFailover(t *trial) (figures, error) {
	c, err := startCluster(t, 0)
	if err != nil {
		return nil, err
	}
	topic := uniqueTopic()
	l, err := t.startLoad(c, topic, loadStyle{})
	if err != nil {
		return nil, err
	}
	if err := l.pass(lap); err != nil {
		return nil, err
	}
	victim, err := c.pickLeader(topic, t.variant == controllerLeader)
	if err != nil {
		return nil, err
	}
	if err := l.write(t.records / 4); err != nil {
		return nil, err
	}
	began := time.Now()
	t.counted[victim].kill()
	// Only a record sent after the kill shows that its partition is back.
	if err := l.write(lap); err != nil {
		return nil, err
	}
	if err := l.producer.flush(t.ctx); err != nil {
		return nil, err
	}
	return figures{untilWritable: milliseconds(time.Since(began))}, l.settle()
}

func measureElections(t *trial) (figures, error) {
	c, err := startCluster(t, 0)
	if err != nil {
		return nil, err
	}
	topic := uniqueTopic()
	l, err := t.startLoad(c, topic, loadStyle{})
	if err != nil {
		return nil, err
	}
	epochsBefore, termsBefore, err := c.countElections(topic)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	if err := l.pass(3 * t.records); err != nil {
		return nil, err
	}
	elapsed := time.Since(began)
	epochs, terms, err := c.countElections(topic)
	return figures{loadLength: elapsed.Seconds(), partitionElections: epochs - epochsBefore, controllerElections: terms - termsBefore}, err
}
