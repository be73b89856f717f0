package sim

import (
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Probe starts a client process that Go code drives, for tests of what no script can say.
// It returns a way to give that process an input. A run with a probe does not replay.
func (l *Lab) Probe(name string) (do func(func(host.Env))) {
	process := l.act().world.AddClient(name).Start()
	return func(input func(host.Env)) { process.Do(func() { input(process) }) }
}

// Address is where a probe reaches a broker.
func (l *Lab) Address(id proto.NodeID) string { return l.cluster().broker(id).node.Address }

// PumpUntil lets events happen until done, and reports whether that took less than five minutes.
func (l *Lab) PumpUntil(done func() bool) (bool, error) { return l.waitFor(defaultUntilTimeout, done) }
