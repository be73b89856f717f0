package world

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/spaolacci/murmur3"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
)

// trace hashes what happens, in an encoding that does not depend on the platform.
type trace struct {
	hash    murmur3.Hash128
	pending []byte // hashing many entries at once is much cheaper
}

func newTrace(seed uint64) trace {
	return trace{hash: murmur3.New128(), pending: binary.LittleEndian.AppendUint64(nil, seed)}
}

func (t *trace) event(at host.Time, source string, e event.Event) {
	fields, err := json.Marshal(e)
	if err != nil {
		panic(fmt.Sprintf("event %s must encode: %v", e.Kind(), err))
	}
	t.add(at, 0, source, e.Kind(), string(fields))
}

func (t *trace) delivery(at host.Time, l *link, p *packet) {
	what := uint64(p.digest)<<8 | uint64(p.kind)
	t.add(at, what, l.from.name, l.to.name, p.call.request.API().Name)
}

func (t *trace) add(at host.Time, what uint64, texts ...string) {
	t.pending = binary.LittleEndian.AppendUint64(t.pending, uint64(at))
	t.pending = binary.AppendUvarint(t.pending, what)
	for _, text := range texts {
		t.pending = binary.AppendUvarint(t.pending, uint64(len(text)))
		t.pending = append(t.pending, text...)
	}
	if len(t.pending) >= 4096 {
		t.flush()
	}
}

func (t *trace) flush() {
	_, _ = t.hash.Write(t.pending) // a hash never fails
	t.pending = t.pending[:0]
}

func (t *trace) sum() string {
	t.flush()
	return hex.EncodeToString(t.hash.Sum(nil))
}
