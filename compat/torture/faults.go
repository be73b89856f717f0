//go:build linux

package main

import (
	"log"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/glasslog/glasslog/internal/core/sim/audit"
)

const (
	fullDisk = "full-disk"
	lowDisk  = "low-disk"

	// A fault may end before anybody has noticed, or outlast sessions and clients' timeouts.
	shortestFault = 200 * time.Millisecond
	longestFault  = 6 * time.Second
)

// faults has each kind's function, which injects it, lets it last and undoes it.
var faults = map[string]func(*run){
	"kill":            func(r *run) { r.kill(r.someNodes(1)) },
	"kill-several":    func(r *run) { r.kill(r.someNodes(2 + r.random.IntN(2))) },
	"pause":           (*run).pause,
	"cut-link":        (*run).cutLink,
	"isolate":         (*run).isolate,
	"isolate-kill":    (*run).isolateAndKill,
	"cut-clients":     (*run).cutClients,
	"rolling-restart": (*run).rollingRestart,
	fullDisk:          func(r *run) { r.fillDisk(0) },
	// A twentieth is half the headroom that a broker keeps.
	lowDisk: func(r *run) { r.fillDisk(r.volume.size / 20) },
}

func kindNames() []string { return slices.Sorted(maps.Keys(faults)) }

func (r *run) someNodes(count int) (nodes []*node) {
	for _, i := range r.random.Perm(nodeCount)[:count] {
		nodes = append(nodes, r.cluster.nodes[i])
	}
	return nodes
}

func (r *run) coin() bool { return r.random.IntN(2) == 0 }

// last says what has been done, and lets it take effect.
func (r *run) last(format string, args ...any) {
	span := (shortestFault + time.Duration(r.random.Int64N(int64(longestFault-shortestFault)))).Round(time.Millisecond)
	log.Printf("    "+format+" for %s", append(args, span)...)
	sleep(r.ctx, span)
}

func signalAll(nodes []*node, signal syscall.Signal) (ids []party) {
	for _, n := range nodes {
		n.signal(signal)
		ids = append(ids, n.id)
	}
	return ids
}

func (r *run) kill(nodes []*node) {
	r.last("kill -9 %v", signalAll(nodes, syscall.SIGKILL))
	for _, n := range nodes {
		n.kill()
	}
	r.cluster.revive()
	if r.coin() {
		after := time.Duration(r.random.IntN(800)) * time.Millisecond
		log.Printf("    kill -9 %v again, %s into its recovery", nodes[0].id, after)
		sleep(r.ctx, after)
		nodes[0].kill()
		r.cluster.revive()
	}
}

func (r *run) pause() {
	nodes := r.someNodes(1 + r.random.IntN(2))
	r.last("SIGSTOP %v", signalAll(nodes, syscall.SIGSTOP))
	signalAll(nodes, syscall.SIGCONT)
}

func (r *run) cutLink() {
	nodes := r.someNodes(2)
	r.cutSomeWay(link{nodes[0].id, nodes[1].id})
}

func (r *run) isolate() {
	nodes := r.someNodes(3)
	r.cutSomeWay(link{nodes[0].id, nodes[1].id}, link{nodes[0].id, nodes[2].id})
}

func (r *run) cutClients() {
	var links []link
	for _, n := range r.someNodes(1 + r.random.IntN(nodeCount)) {
		links = append(links, link{clients, n.id})
	}
	r.cutSomeWay(links...)
}

// cutSomeWay cuts links as given, or in reverse, or both ways.
func (r *run) cutSomeWay(given ...link) {
	var reversed []link
	for _, l := range given {
		reversed = append(reversed, l.reverse())
	}
	links := [][]link{given, reversed, slices.Concat(given, reversed)}[r.random.IntN(3)]
	reset := r.coin()
	r.cluster.cut(links...)
	r.last("cut %v (reset afterwards: %t)", links, reset)
	r.cluster.heal(reset)
}

// isolateAndKill leaves a leader with records that nobody else has, and others to replace them.
func (r *run) isolateAndKill() {
	nodes := r.someNodes(3)
	links := []link{{nodes[0].id, nodes[1].id}, {nodes[0].id, nodes[2].id}}
	r.cluster.cut(links...)
	r.last("cut %v", links)
	nodes[0].kill()
	r.cluster.heal(true)
	r.kill(nodes[:1])
}

func (r *run) rollingRestart() {
	for _, n := range r.someNodes(nodeCount) {
		log.Printf("    SIGTERM %v", n.id)
		l := n.life.Load()
		n.signal(syscall.SIGTERM)
		r.until(func() error {
			if n.running() != nil {
				return violation(audit.Progress, "%s has not stopped", n.id)
			}
			return nil
		})
		if r.ctx.Err() != nil {
			return
		} else if !l.ProcessState.Success() {
			r.fail(violation(audit.Halt, "%s stopped with %s: %s", n.id, l.ProcessState, n.lastWords()))
		}
		r.cluster.revive()
		r.until(r.inSync)
	}
}

// fillDisk lets the node halt only if not a byte is spare: its controller then cannot write.
func (r *run) fillDisk(spare int64) {
	n := r.onVolume
	n.mayFill.Store(spare == 0)
	if err := r.volume.fill(spare); err != nil {
		r.fail(err)
		return
	}
	r.last("leave %d bytes free on %v", spare, n.id)
	if spare > 0 && r.coin() {
		n.kill()
		r.cluster.revive()
		r.last("restart it on that disk")
	}
	if err := r.volume.free(); err != nil {
		r.fail(err)
	}
}
