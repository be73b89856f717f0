package replica

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// The pause between attempts doubles from the first of these to the second.
	minRepairPause = 250 * time.Millisecond
	maxRepairPause = 10 * time.Second
	// copyBytes bounds one reply, and maxFillBytes what is held in memory for one segment.
	copyBytes    = 1 << 20
	maxFillBytes = 256 << 20
)

// repair fills the holes in one segment with other replicas' batches.
//
// The replica keeps its length, its role and its place in the ISR meanwhile. Only the reads that
// reach a hole fail, so replicas that are damaged in different places can repair each other.
type repair struct {
	replica *Replica
	segment record.Offset
	damage  *log.Damage
	sources map[*log.Hole]proto.NodeID
	// told has the holes that events have named, by their first offset, and whether as delayed.
	told  map[record.Offset]bool
	pause time.Duration
	// again says that damage has been met which the survey may have missed.
	again bool
}

// damaged takes the log's word that a segment is damaged. Each has a repair of its own, so
// a hole that nobody can fill holds up no other segment.
func (r *Replica) damaged(segment, near record.Offset) {
	if p := r.repairs[segment]; p != nil {
		known := func(h *log.Hole) bool { return h.From <= near && near <= h.To }
		p.again = p.again || p.damage == nil || !slices.ContainsFunc(p.damage.Holes, known)
		return
	}
	if r.repairs == nil {
		r.repairs = map[record.Offset]*repair{}
	}
	r.repairs[segment] = &repair{replica: r, segment: segment, told: map[record.Offset]bool{}, pause: minRepairPause}
	r.repairs[segment].survey()
}

func (p *repair) survey() {
	r := p.replica
	p.again, p.damage = false, nil
	r.log.Survey(p.segment, func(damage *log.Damage, err error) {
		switch {
		case r.closed:
		case err != nil:
			if !errors.Is(err, log.ErrChanged) {
				r.set.diskFailed(err, false)
			}
			p.retry()
		case len(damage.Holes) == 0 && p.again:
			p.retry()
		case len(damage.Holes) == 0:
			delete(r.repairs, p.segment)
		default:
			p.damage, p.sources = damage, map[*log.Hole]proto.NodeID{}
			for _, h := range damage.Holes {
				if _, told := p.told[h.From]; !told {
					p.told[h.From] = false
					r.set.Env.Emit(event.DamageFound{Partition: r.name, Broker: r.set.Self, From: h.From, To: h.To, Error: h.Cause.Error()})
				}
			}
			p.attempt()
		}
	})
}

func (p *repair) retry() {
	r := p.replica
	r.set.Env.After(p.pause, func() {
		switch {
		case r.closed:
		case p.damage == nil || !r.log.Current(p.damage):
			p.survey()
		default:
			p.attempt()
		}
	})
	p.pause = min(2*p.pause, maxRepairPause)
}

func (p *repair) attempt() {
	holes := p.damage.Holes
	host.Each(len(holes), func(i int, next func()) { p.fill(holes[i], next) }, p.mend)
}

// fill asks the other replicas in turn, the leader first. Where the topic is not compacted, a
// copy that lacks records may have been salvaged, and will do only if all the others do too.
func (p *repair) fill(h *log.Hole, done func()) {
	r := p.replica
	if !h.Filled && h.To <= r.log.Start() {
		h.Filled, p.sources[h] = true, proto.NoNode
	}
	peers := slices.DeleteFunc(slices.Clone(r.state.Replicas), func(id proto.NodeID) bool { return id == r.set.Self })
	if at := slices.Index(peers, r.state.Leader); at > 0 {
		peers[0], peers[at] = peers[at], peers[0]
	}
	var refusals []string
	var fullest []byte
	host.Each(len(peers), func(i int, next func()) {
		if h.Filled || r.closed {
			next()
			return
		}
		h.Fill = nil
		p.copyFrom(peers[i], h, func(err error) {
			if err != nil {
				refusals = append(refusals, fmt.Sprintf("broker %d: %v", peers[i], err))
			} else if h.Filled = r.settings.Compact || h.From < r.log.Start() || h.Exact(); h.Filled || len(h.Fill) >= len(fullest) {
				fullest, p.sources[h] = h.Fill, peers[i]
			}
			next()
		})
	}, func() {
		switch {
		case h.Filled:
		case len(peers) == 0:
			p.delayed(h, "there is no other replica; glasslog salvage cuts the damage out")
		case len(refusals) > 0:
			h.Fill = nil
			p.delayed(h, strings.Join(refusals, "; "))
		default:
			h.Filled, h.Fill = true, fullest
		}
		done()
	})
}

func (p *repair) copyFrom(peer proto.NodeID, h *log.Hole, done func(error)) {
	r := p.replica
	if !r.set.image.Active(peer) {
		done(errors.New("it is not in service"))
		return
	}
	link := host.NewLink(r.set.Env, r.set.image.Broker(peer).Address)
	var ask func(from record.Offset)
	ask = func(from record.Offset) {
		request := &proto.ReplicaCopyRequest{PartitionID: r.state.PartitionID, From: from, To: h.To, Epoch: h.Epoch}
		host.Ask(link, request, r.set.settings.ReplicaSocketTimeout, func(response *proto.ReplicaCopyResponse, err error) {
			if err == nil && len(response.Records) > 0 {
				if from, err = r.log.Fill(h, from, response.Records); err == nil && p.held() > maxFillBytes {
					err = fmt.Errorf("more than %d bytes of the segment are damaged", maxFillBytes)
				}
				if err == nil && from < h.To {
					ask(from)
					return
				}
			}
			link.Close()
			done(err)
		})
	}
	ask(max(h.From, r.log.Start()))
}

func (p *repair) held() (bytes int) {
	for _, h := range p.damage.Holes {
		bytes += len(h.Fill)
	}
	return bytes
}

func (p *repair) delayed(h *log.Hole, cause string) {
	if r := p.replica; !p.told[h.From] && !r.closed {
		p.told[h.From] = true
		r.set.Env.Emit(event.RepairDelayed{Partition: r.name, Broker: r.set.Self, From: h.From, To: h.To, File: p.damage.File, Error: cause})
	}
}

func (p *repair) mend() {
	r := p.replica
	if r.closed {
		return
	}
	if r.compacting {
		p.retry()
		return
	}
	r.log.Mend(p.damage, func(mended []*log.Hole, err error) {
		if r.closed {
			return
		}
		for _, h := range mended {
			delete(p.told, h.From)
			r.uncleanable = false
			r.set.Env.Emit(event.DamageRepaired{
				Partition: r.name, Broker: r.set.Self, From: h.From, To: h.To, Source: p.sources[h], Bytes: int64(len(h.Fill)),
			})
		}
		if err != nil && !errors.Is(err, log.ErrChanged) {
			p.delayed(p.damage.Holes[0], err.Error())
		}
		if len(p.damage.Holes) == 0 || p.again || errors.Is(err, log.ErrDamaged) {
			p.damage = nil // The next survey shows what is left.
		}
		p.retry()
	})
}

// ServeCopy gives another replica the batches that it has found damaged. Any replica will do,
// whatever its role: two logs that have an offset in the same epoch are the same up to there.
func (s *Set) ServeCopy(call host.Call, request *proto.ReplicaCopyRequest) {
	refuse := func(status proto.Status) { call.Reply(proto.Refuse(request, status)) }
	r := s.byID(request.PartitionID)
	if r == nil {
		refuse(proto.NotLeaderOrFollower.Status("It has no open replica."))
		return
	}
	if end := r.log.EpochEnd(request.Epoch); request.From < r.log.Start() || end.Epoch != request.Epoch || end.EndOffset < request.To ||
		!slices.ContainsFunc(r.log.Epochs(), func(e record.EpochStart) bool { return e.Epoch == request.Epoch }) {
		refuse(proto.OffsetOutOfRange.Status("Its log does not have offsets %d to %d of epoch %d.", request.From, request.To-1, request.Epoch))
		return
	}
	r.log.Read(log.Range{From: request.From, Until: request.To, MaxBytes: copyBytes, AtLeastOne: true}, func(slice log.Slice, err error) {
		response := &proto.ReplicaCopyResponse{}
		s.Env.Go(host.JobRead, func() error {
			if err == nil && slice.Len > 0 {
				response.Records, err = slice.File.Bytes(slice.Pos, slice.Len)
			}
			return err
		}, func(err error) {
			if err != nil {
				refuse(proto.StatusOf(err, proto.KafkaStorageError))
				return
			}
			call.Reply(response)
		})
	})
}
