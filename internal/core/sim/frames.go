package sim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Version names this engine in share links. It goes up with each release that plays some
// script differently.
const Version = 3

// The bounds of a recording. They hold however long the run is, unless two frames exceed them.
const (
	MaxFrames     = 1200
	MaxFrameBytes = 16 << 20 // of all frames, estimated
)

const (
	finestGrid   = 100 * time.Millisecond // between the frames of a young run while records flow
	idleGrid     = time.Second            // and while none does, and nothing is decided
	recentFrames = 64                     // which are thinned less, for stepping back from the present
	smallFrame   = 64 << 10               // bytes. A larger one must be earned by the engine's work
)

// Frame is a recorded moment. Nothing in it changes afterwards.
type Frame struct {
	At      time.Duration
	Cluster view.Cluster
	Hash    string
	Events  int // the EventCount
	// Notable is the fault, election or the like that this frame is the first to show, if any.
	Notable *event.Entry

	steps   int64
	written int    // bytes of the journal that lead here
	rest    string // the commands after those
	bytes   int
}

// recording is the frames of a run, the oldest first.
type recording struct {
	window *view.Window // nil: nothing is recorded
	frames []*Frame
	bytes  int

	seen     int // events looked through
	notable  *event.Entry
	work     int64         // the meter's, at the last frame
	sent     view.Ledger   // what clients had done by then
	crowding time.Duration // the mean distance of frames at the last thinning
	gap      time.Duration // until the next frame. It is short after a notable event
}

// Record keeps frames from now on, with the records that the window includes. It may be called
// again to change the window. Like any look, it does not change the run.
func (l *Lab) Record(window view.Window) { l.recording.window = &window }

// Frames returns the recording, which is valid until the lab next runs.
func (l *Lab) Frames() []*Frame { return l.recording.frames }

// Elapsed is the simulated time since the run began.
func (l *Lab) Elapsed() time.Duration { return l.cluster().elapsed() }

// Glance updates the parts of a picture that move from one millisecond to the next. It costs a
// small part of a View.
func (l *Lab) Glance(picture *view.Cluster) {
	c := l.cluster()
	picture.AtMs, picture.Messages, picture.Flows = c.elapsed().Milliseconds(), c.world.Messages(c.origin), c.world.Flows()
}

// IsPresent reports whether nothing has happened since a frame.
func (l *Lab) IsPresent(f *Frame) bool {
	c := l.cluster()
	return f.At == c.elapsed() && f.steps == c.steps() && f.Events == l.EventCount()
}

// ScriptTo returns a script that ends at one of this lab's frames. If a Kafka command was under
// way then, the script presses Ctrl-C at that moment, and so ends once the command has wound up.
func (l *Lab) ScriptTo(f *Frame) string { return l.journal.text.String()[:f.written] + f.rest }

// EventsBefore returns up to n typed events before the one with that index. Old ones may be gone.
func (l *Lab) EventsBefore(index, n int) []event.Entry {
	h := &l.cluster().history
	end := min(max(index-h.dropped, 0), len(h.entries))
	return slices.Clone(h.entries[max(0, end-n):end])
}

// notability ranks the events that a timeline marks. It is 0 for the others.
func notability(e event.Event) int {
	// What befalls the learner's own partition is named before the same in an internal one.
	in := func(tp proto.TopicPartition, rank int) int {
		return rank - int(oneIf(proto.IsInternalTopic(tp.Topic)))
	}
	switch e := e.(type) {
	case event.FaultInjected, event.ProcessHalted, event.LinkHeld, event.LinkDelayed, event.MessageDropped,
		event.RefusalInjected, event.HandlerThrew, event.DiskSet, event.SpeedSet:
		return 5
	case event.LeaderElected:
		return in(e.Partition, 4)
	case event.LeaderLost:
		return in(e.Partition, 4)
	case event.LogTruncated:
		return in(e.Partition, 4)
	case event.ControllerElected, event.Healed, event.RebalanceCompleted:
		return 2
	case event.ISRChanged:
		return in(e.Partition, 1)
	}
	return 0
}

// recordBetween is called between two commands. Unless it must, it takes a frame only now and then.
func (l *Lab) recordBetween(must bool) {
	r := &l.recording
	if r.window == nil || !l.touched {
		return
	}
	if must || l.frameDue() || l.Elapsed()-r.last().At >= finestGrid && l.recordsFlow() && l.frameEarned() {
		l.takeFrame(l.journal.lastWait())
	}
}

// recordWaiting is called before an event, when time has been let pass for so long. A wait can
// end only where no more events are due, so only there is a frame taken.
func (l *Lab) recordWaiting(waited time.Duration, quiet bool) {
	if quiet && l.recording.window != nil && l.frameDue() {
		l.takeFrame(waitLine(l.journal.wait + waited))
	}
}

// recordInTool is called before an event of a Kafka command that has seen so many.
func (l *Lab) recordInTool(steps int64) {
	w := l.current.world
	if next, _ := w.Next(); next > w.Now() && l.recording.window != nil && l.frameDue() {
		l.takeFrame(fmt.Sprintf("%slab interrupt %d\n%s", l.journal.lastWait(), steps, l.journal.current))
	}
}

func (r *recording) last() *Frame { return r.frames[len(r.frames)-1] }

func (l *Lab) frameDue() bool {
	r := &l.recording
	if len(r.frames) == 0 {
		return true
	}
	l.findNotable()
	gap, since := r.gap, l.Elapsed()-r.last().At
	switch grid := max(finestGrid, r.crowding); {
	case r.notable != nil:
		gap = r.crowding / 1024
	case r.seen > r.last().Events:
		gap = min(gap, r.crowding/8)
	case since >= grid && l.recordsFlow():
		gap = grid
	}
	return since >= gap && l.frameEarned()
}

// recordsFlow reports whether a client has sent, heard of or handled a record since the last frame.
func (l *Lab) recordsFlow() bool { return l.current.ledger.Histories() != l.recording.sent }

// frameEarned keeps the picturing of a huge cluster from costing more than running it.
func (l *Lab) frameEarned() bool {
	const bytesPerEvent = 512
	r := &l.recording
	return (l.meter.work-r.work)*bytesPerEvent >= int64(r.last().bytes-smallFrame)
}

func (l *Lab) findNotable() {
	r := &l.recording
	if r.seen == l.EventCount() {
		return
	}
	for _, entry := range l.Events(r.seen) {
		if rank := notability(entry.Event); rank > 0 && (r.notable == nil || rank > notability(r.notable.Event)) {
			r.notable = new(entry)
		}
	}
	r.seen = l.EventCount()
}

func (l *Lab) takeFrame(rest string) {
	r := &l.recording
	if len(r.frames) > 0 && l.IsPresent(r.last()) {
		// A command such as echo leaves nothing to see, but a fork from here should have it.
		if r.last().written < l.journal.text.Len() && rest == "" {
			same := *r.last()
			same.written, same.rest = l.journal.text.Len(), ""
			r.frames[len(r.frames)-1] = &same
		}
		return
	}
	l.findNotable()
	f := &Frame{
		At: l.Elapsed(), Cluster: l.View(*r.window), Hash: l.TraceHash(), Events: r.seen, Notable: r.notable,
		steps: l.current.steps(), written: l.journal.text.Len(), rest: rest,
	}
	f.bytes = len(rest) + pack(&f.Cluster)
	r.frames, r.bytes = append(r.frames, f), r.bytes+f.bytes
	r.notable, r.work, r.sent = nil, l.meter.work, l.current.ledger.Histories()
	if len(r.frames) > MaxFrames || r.bytes > MaxFrameBytes {
		for len(r.frames) > 2 && (len(r.frames) > MaxFrames*3/4 || r.bytes > MaxFrameBytes*3/4) {
			r.thin()
		}
		r.crowding = f.At / time.Duration(len(r.frames))
	}
	switch grid := max(idleGrid, r.crowding); {
	case f.Notable != nil:
		r.gap = max(time.Millisecond, r.crowding/64)
	case r.gap == 0:
		r.gap = grid
	default:
		r.gap = min(4*r.gap, grid)
	}
}

// thin drops up to a quarter of the frames: those whose loss leaves the smallest holes, where a
// hole counts for more at a notable event, beside one, and near the present.
func (r *recording) thin() {
	frames := r.frames
	holes := make([]int64, len(frames))
	var ranked []int
	for i := 1; i < len(frames)-1; i++ {
		hole := (frames[i+1].At - frames[i-1].At).Milliseconds() + 1
		switch {
		case frames[i].Notable != nil:
			hole = 16*hole + frames[len(frames)-1].At.Milliseconds()
		case slices.ContainsFunc(frames[max(0, i-4):i+2], func(f *Frame) bool { return f.Notable != nil }):
			hole = 16*hole + 2*r.crowding.Milliseconds()
		case i >= len(frames)-recentFrames:
			hole *= 16
		}
		holes[i], ranked = hole, append(ranked, i)
	}
	order.Stable(ranked, func(a, b int) int { return cmp.Compare(holes[a], holes[b]) })
	for _, i := range ranked[:(len(ranked)+3)/4] {
		if frames[i-1] != nil && frames[i+1] != nil {
			r.bytes -= frames[i].bytes
			frames[i] = nil
		}
	}
	r.frames = slices.DeleteFunc(frames, func(f *Frame) bool { return f == nil })
}

// pack lets replicas that hold the same records share them, and estimates a picture's memory.
func pack(c *view.Cluster) (bytes int) {
	const fixed, large, small = 512, 160, 32
	bytes = fixed + large*(cap(c.Processes)+cap(c.Messages)+cap(c.Links)+cap(c.Topics)+cap(c.Groups))
	for _, p := range c.Processes {
		bytes += small * cap(p.Reading)
	}
	for _, g := range c.Groups {
		bytes += large*cap(g.Members) + small*cap(g.Committed)
		for _, m := range g.Members {
			bytes += small * cap(m.Partitions)
		}
	}
	for _, t := range c.Topics {
		for _, p := range t.Partitions {
			bytes += large * (1 + len(p.Replicas))
			for i := range p.Replicas {
				r := &p.Replicas[i]
				bytes += small * len(r.Epochs)
				if i > 0 && slices.Equal(r.Records, p.Replicas[i-1].Records) {
					r.Records = p.Replicas[i-1].Records
					continue
				}
				r.Records = slices.Clone(r.Records) // without the spare capacity
				for _, record := range r.Records {
					bytes += 4*small + len(record.Key) + len(record.Value) + len(record.ID)
				}
			}
		}
	}
	return bytes
}

// Compare orders two frames of one run, which may have the same time.
func (f *Frame) Compare(g *Frame) int {
	return cmp.Or(cmp.Compare(f.At, g.At), cmp.Compare(f.steps, g.steps), cmp.Compare(f.Events, g.Events))
}
