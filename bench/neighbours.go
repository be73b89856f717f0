package main

import (
	"errors"
	"fmt"
	"time"
)

var (
	p99Alone     = &column{"p99 alone, ms", 2}
	p99Crowded   = &column{"p99 beside 1,000 connections, ms", 2}
	p99BesideOld = &column{"p99 beside a cold read, ms", 2}
	p99BesideRaw = &column{"p99 beside a plain program that reads as much, ms", 2}
	diskRate     = &column{"Read from disk meanwhile, MB/s", 0}
)

var neighbours = &scenario{
	name:    "neighbours",
	title:   "A client of 1,000 records/s and its neighbours",
	rounds:  3,
	systems: []string{"glasslog-kafka-1"},
	suits:   func(s system) bool { return glasslogWithFranz(s) && s.nodes == 1 },
	measure: measureNeighbours,
	columns: []*column{p99Alone, p99Crowded, p99BesideOld, diskRate, p99BesideRaw},
	targets: []target{
		{of: p99Crowded, over: &base{of: p99Alone}, bound: 2},
		{of: p99BesideOld, over: &base{of: p99Alone}, bound: 2},
	},
}

// The neighbours have processes of their own, so that they do not share the measured client's scheduler and heap.
func measureNeighbours(t *trial) (figures, error) {
	c, err := startCluster(t, 0)
	if err != nil {
		return nil, err
	}
	measured := figures{}
	measure := func(into *column) error {
		_, confirming, err := t.runPaced(c, 1000)
		if err == nil {
			measured[into] = milliseconds(quantile(confirming, 990))
		}
		return err
	}
	if err := measure(p99Alone); err != nil {
		return nil, err
	}

	quiet := uniqueTopic()
	if err := c.createTopic(quiet, loadPartitions); err != nil {
		return nil, err
	}
	idlers, err := t.startRole("idlers", c.seeds[0], quiet)
	if err != nil {
		return nil, err
	}
	if err := measure(p99Crowded); err != nil {
		return nil, err
	}
	idlers.kill()

	old := uniqueTopic()
	reader, err := startColdReader(t, c, old)
	if err == nil {
		measured[diskRate], err = diskRateDuring(t.counted[0], func() error { return measure(p99BesideOld) })
	}
	if err != nil {
		return nil, err
	}
	reader.kill()

	// This shows what the read costs a client even if the broker has no part in it.
	if _, err := t.startRole("file-reader", old, c.dataDir(0), fmt.Sprint(measured[diskRate])); err != nil {
		return nil, err
	}
	return measured, measure(p99BesideRaw)
}

func startColdReader(t *trial, c *cluster, topic string) (*actor, error) {
	l, err := t.startLoad(c, topic, loadStyle{})
	if err != nil {
		return nil, err
	}
	if err := l.pass(t.records); err != nil {
		return nil, err
	}
	l.stop()
	return t.startRole("cold-reader", c.seeds[0], topic, c.dataDir(0), fmt.Sprint(t.records))
}

// diskRateDuring shows that a read was cold: it counts what came from the device, not from the page cache.
func diskRateDuring(p *process, work func() error) (megabytesPerSecond float64, err error) {
	before, err := procNumber(p.pid, "io", "read_bytes")
	if err != nil {
		return 0, err
	}
	began := time.Now()
	if err := work(); err != nil {
		return 0, err
	}
	after, err := procNumber(p.pid, "io", "read_bytes")
	if err == nil && after == before {
		err = errors.New("the cold read never reached a disk: is -dir in memory?")
	}
	return (after - before) / 1e6 / time.Since(began).Seconds(), err
}
