package main

import (
	"slices"
	"time"
)

const (
	openFilesLimit = 1024
	// restPause lets the work of creation end before a node counts as idle.
	restPause = 2 * time.Second
)

var (
	creationTime = &column{"Creation, ms", 0}
	idleCPU      = &column{"Idle, % of a core", 2}
	idleMemory   = &column{"Idle RSS, MB", 0}
	failoverTime = &column{"Failover, ms", 0}
	restartTime  = &column{"Restart, ms", 0}
)

var few, many = variant{"400", 400}, variant{"4,000", 4000}

var manyPartitions = &scenario{
	name:     "partitions",
	title:    "Partitions on each broker, within 1,024 open files",
	rounds:   1,
	systems:  []string{"glasslog-kafka-1", "glasslog-kafka-3"},
	suits:    glasslogWithFranz,
	variants: []variant{few, many},
	measure:  measurePartitions,
	columns:  []*column{creationTime, idleCPU, idleMemory, failoverTime, restartTime},
	targets: []target{
		{of: idleCPU, variant: many.name, bound: 2},
		{of: idleMemory, variant: many.name, bound: 200},
		{of: creationTime, variant: many.name, over: &base{variant: few.name}, bound: 12},
		{of: failoverTime, variant: many.name, over: &base{variant: few.name}, bound: 12},
		{of: restartTime, variant: many.name, over: &base{variant: few.name}, bound: 12},
	},
}

func measurePartitions(t *trial) (figures, error) {
	c, err := startCluster(t, openFilesLimit)
	if err != nil {
		return nil, err
	}
	topic, partitions, began := uniqueTopic(), t.variant.value, time.Now()
	if err := c.createTopic(topic, partitions); err != nil {
		return nil, err
	}
	writer, err := t.newProbe(c, topic, partitions)
	if err != nil {
		return nil, err
	}
	if err := writer.write(); err != nil {
		return nil, err
	}
	measured := figures{creationTime: milliseconds(time.Since(began))}
	if measured[idleCPU], measured[idleMemory], err = measureIdle(t); err != nil {
		return nil, err
	}

	victim, err := c.pickLeader(topic, true)
	if err != nil {
		return nil, err
	}
	began = time.Now()
	t.counted[victim].kill()
	if t.system.nodes > 1 {
		if err := writer.write(); err != nil {
			return nil, err
		}
		measured[failoverTime] = milliseconds(time.Since(began))
	}

	began = time.Now()
	if err := c.restart(victim); err != nil {
		return nil, err
	}
	if err := c.awaitReplicas(topic); err != nil {
		return nil, err
	}
	err = writer.write()
	measured[restartTime] = milliseconds(time.Since(began))
	return measured, err
}

// measureIdle returns the highest share of a core and the highest RSS among the nodes.
func measureIdle(t *trial) (percent, megabytes float64, err error) {
	if err := t.sleep(restPause); err != nil {
		return 0, 0, err
	}
	elapsed, used, err := cpuDuring(t.counted, func() error { return t.sleep(t.duration) })
	if err != nil {
		return 0, 0, err
	}
	megabytes, err = largestMemory(t.counted, resident)
	return 100 * slices.Max(used).Seconds() / elapsed.Seconds(), megabytes, err
}
