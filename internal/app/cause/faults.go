package cause

import (
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// These stand for the other end of a link.
const (
	anyController = "*controller"
	anyBroker     = "*broker"
)

// momentMs is how long a fault may have been over when a peer first acts on it.
const momentMs = 1000

func nameOf(broker proto.NodeID) string { return strconv.Itoa(int(broker)) }

func isBroker(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

func isController(name string) bool { return strings.TrimRight(name, "0123456789") == "controller" }

func isNode(name string) bool { return isBroker(name) || isController(name) }

func fits(pattern, name string) bool {
	return pattern == name || pattern == anyController && isController(name) || pattern == anyBroker && isBroker(name)
}

// struck returns the faults that a process has been under at any time since then.
func (l Log) struck(who string, sinceMs int64) (found []int) {
	for i, entry := range slices.Backward(l.Events) {
		switch e := entry.Event.(type) {
		case event.ProcessStarted:
			if e.Who == who && entry.AtMs < sinceMs {
				return found
			}
		case event.FaultInjected:
			if e.Who == who && e.Fault != event.Isolate {
				found = append(found, l.First+i)
			}
		case event.ProcessHalted:
			if e.Who == who {
				found = append(found, l.First+i)
			}
		}
	}
	return found
}

// badDisk returns the latest event that broke a node's disk or limited its size.
func (l Log) badDisk(who string) []int {
	return l.last(is(func(d event.DiskSet) bool { return d.Who == who && (d.Failed || d.Size > 0) }))
}

// slowDisk returns the event that made a node's disk slow, if it still is.
func (l Log) slowDisk(who string) []int {
	found := l.last(is(func(e event.DiskSet) bool { return e.Who == who }))
	if len(found) > 0 {
		if e := l.At(found[0]).Event.(event.DiskSet); e.LatencyMs > 0 || e.BytesPerSecond > 0 {
			return found
		}
	}
	return nil
}

// cut returns the faults that the network between two processes has had at any time since then.
func (l Log) cut(a, b string, sinceMs int64) (found []int) {
	joins := func(from, to string) bool { return from == a && fits(b, to) || to == a && fits(b, from) }
	// An isolated node still hears from clients.
	betweenNodes := isNode(a) && (isNode(b) || b == anyController || b == anyBroker)
	healed := false
	var speeds [][2]string // the links whose latest speed has been seen
	for i, entry := range slices.Backward(l.Events) {
		hits := false
		switch e := entry.Event.(type) {
		case event.Healed:
			healed = healed || entry.AtMs < sinceMs
		case event.FaultInjected:
			hits = !healed && e.Fault == event.Isolate && (e.Who == a || e.Who == b) && (betweenNodes || !isNode(e.Who))
		case event.LinkHeld:
			hits = !healed && joins(e.From, e.To)
		case event.LinkDelayed:
			hits = !healed && joins(e.From, e.To)
		case event.MessageDropped:
			hits = entry.AtMs >= sinceMs && joins(e.From, e.To) && len(found) == 0
		case event.SpeedSet:
			if link := [2]string{e.From, e.To}; !slices.Contains(speeds, link) {
				speeds = append(speeds, link)
				hits = e.BytesPerSecond > 0 && (joins(e.From, e.To) || e.To == "" && (e.From == a || e.From == b))
			}
		}
		if hits {
			found = append(found, l.First+i)
		}
	}
	return found
}

// parted returns what has kept two processes from talking at any time since then.
func (l Log) parted(a, b string, sinceMs int64) []int {
	return slices.Concat(l.struck(a, sinceMs), l.struck(b, sinceMs), l.cut(a, b, sinceMs))
}

// controllersStruck returns the latest fault of any controller.
func (l Log) controllersStruck() []int {
	return l.last(is(func(e event.FaultInjected) bool { return isController(e.Who) }))
}

// stalled returns what has just kept a leader's writes from being replicated.
func (l Log) stalled(leader string, nowMs int64) []int {
	since, asked := nowMs-momentMs, []string{leader}
	causes := l.cut(leader, anyBroker, since)
	for _, entry := range l.Events {
		if e, ok := entry.Event.(event.FaultInjected); ok && isBroker(e.Who) && !slices.Contains(asked, e.Who) {
			asked, causes = append(asked, e.Who), slices.Concat(causes, l.struck(e.Who, since), l.cut(e.Who, leader, since))
		}
	}
	slices.Sort(causes)
	return slices.Compact(causes)
}

// recovery returns the latest event that let a broker go on.
func (l Log) recovery(broker proto.NodeID) []int {
	return either(
		l.last(is(func(e event.BrokerRegistered) bool { return e.Broker == broker })),
		l.last(is(func(e event.ProcessStarted) bool { return e.Who == nameOf(broker) })),
		l.last(kind(event.Healed{})),
	)
}
