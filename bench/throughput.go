package main

import (
	"os"
	"time"
)

var (
	rate       = &column{"Records/s", 0}
	brokerCPU  = &column{"Broker CPU, s/GB", 2}
	clientCPU  = &column{"Client CPU, s/GB", 2}
	peakMemory = &column{"Peak RSS of a node, MB", 0}
)

var throughput = &scenario{
	name:    "throughput",
	title:   "Produce and consume",
	rounds:  5,
	systems: systemNames(),
	suits:   func(system) bool { return true },
	measure: measureThroughput,
	columns: []*column{rate, brokerCPU, clientCPU, peakMemory},
	targets: []target{
		{of: rate, system: "glasslog-kafka-1", over: &base{system: "kfake"}, atLeast: true, bound: 1},
		{of: brokerCPU, system: "glasslog-kafka-1", over: &base{system: "limit"}, bound: 2},
		{of: rate, system: overMsgpack, over: &base{system: "glasslog-kafka-1"}, atLeast: true, bound: 1},
		{of: brokerCPU, system: "glasslog-kafka-3", over: &base{system: "limit"}, bound: 7},
		{of: rate, system: "glasslog-safe-1", over: &base{system: "limit-sync"}, atLeast: true, bound: 0.5},
		{of: peakMemory, bound: 64},
	},
}

func measureThroughput(t *trial) (figures, error) {
	pass, err := startPassing(t)
	if err != nil {
		return nil, err
	}
	if err := pass(max(t.records/20, lap)); err != nil {
		return nil, err
	}
	clients := &process{pid: os.Getpid()}
	elapsed, used, err := cpuDuring(append([]*process{clients}, t.counted...), func() error { return pass(t.records) })
	if err != nil {
		return nil, err
	}
	gigabytes := float64(t.records) * recordSize / 1e9
	measured := figures{rate: float64(t.records) / elapsed.Seconds()}
	if t.system.name == givenKafka {
		return measured, nil
	}
	var total time.Duration
	for _, d := range used[1:] {
		total += d
	}
	measured[brokerCPU] = total.Seconds() / gigabytes
	if t.system.kind != limitKind {
		measured[clientCPU] = used[0].Seconds() / gigabytes
		measured[peakMemory], err = largestMemory(t.counted, peakResident)
	}
	return measured, err
}

// startPassing starts the system, and returns a function that takes records through it.
func startPassing(t *trial) (func(records int) error, error) {
	if t.system.kind == limitKind {
		return startLimit(t)
	}
	b, err := t.system.connect(t)
	if err != nil {
		return nil, err
	}
	l, err := t.startLoad(b, uniqueTopic(), loadStyle{})
	if err != nil {
		return nil, err
	}
	return l.pass, nil
}
