package node

import (
	"fmt"
	"math"
	"runtime/debug"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// minMemory is the least in which a node can take a batch of the default max.message.bytes.
const minMemory = 20 << 20

// LimitMemory tells the garbage collector of a cap that the system has put on the process, unless
// GOMEMLIMIT asks for less. It is for a main: a program that embeds a node has its own say.
func LimitMemory() {
	capped := uint64(math.MaxInt64)
	if limit, err := memlimit.FromCgroup(); err == nil {
		capped = min(capped, limit)
	}
	var data syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &data) == nil {
		capped = min(capped, data.Cur)
	}
	// The rest is for the program itself, the heap's gaps and what outruns the collector.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(capped/8*5)))
}

// checkMemory gives each node of the process its share, from which its limits follow.
func (p *plan) checkMemory() error {
	nodes := int64(max(p.Brokers, 1))
	p.memory = int(min(debug.SetMemoryLimit(-1)/nodes, math.MaxInt))
	if p.memory < minMemory {
		return fmt.Errorf("each node needs %d MiB of memory, and GOMEMLIMIT or the cap on the process leaves it %d", minMemory>>20, p.memory>>20)
	}
	return nil
}

// The engine's state takes these shares of a node's memory, where that is less than its own limits.
func (p *plan) coordinatorBytes() int { return p.memory / 16 }
func (p *plan) partitions() int       { return p.memory / (32 << 10) }
