package app

import (
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

const keyColours = 6 // the classes key0 to key5

// partitionCard draws a partition's replicas under one ruler. It is a component of its own so
// that go-app skips it while nothing in it changes.
type partitionCard struct {
	app.Compo
	Language  words.Language
	Partition view.Partition
	States    map[string]view.State // of the brokers, by name
	Readers   []reader
	Ruler     ruler
}

type reader struct {
	Name     string
	Position record.Offset
}

func newPartitionCard(l words.Language, p view.Partition, processes []view.Process, width int) *partitionCard {
	c := &partitionCard{Language: l, Partition: p, States: map[string]view.State{}, Ruler: newRuler(p, width)}
	for _, process := range processes {
		if process.Role == view.Broker {
			c.States[process.Name] = process.State
		}
		for _, position := range process.Reading {
			if position.TopicPartition == p.TopicPartition && position.Offset >= 0 {
				c.Readers = append(c.Readers, reader{process.Name, position.Offset})
			}
		}
	}
	return c
}

func leaderOf(p view.Partition) *view.Replica {
	if at := slices.IndexFunc(p.Replicas, func(r view.Replica) bool { return r.Broker == p.Leader }); at >= 0 {
		return &p.Replicas[at]
	}
	return nil
}

func health(p view.Partition) words.Tone {
	switch {
	case p.Leader == proto.NoNode || len(p.ISR) < min(p.MinISR, len(p.Replicas)):
		return words.Failure
	case len(p.ISR) < len(p.Replicas):
		return words.Risk
	}
	return words.Plain
}

func isDown(state view.State) bool {
	return slices.Contains([]view.State{view.Stopped, view.Killed, view.PowerCut, view.Wiped, view.Halted}, state)
}

func (c *partitionCard) Render() app.UI {
	l, p := c.Language, c.Partition
	rows := []app.UI{c.scale()}
	for _, replica := range p.Replicas {
		rows = append(rows, c.replica(replica))
	}
	for _, reader := range c.Readers {
		rows = append(rows, c.reader(reader))
	}
	return app.Section().Class("card", "partition", only(c.Ruler.Stacked, "stacked")).DataSet("partition", p.String()).Body(
		app.Header().Body(
			app.H3().Text(p.String()),
			optional(p.Leader == proto.NoNode, span("badge failure", l.Say(words.NoLeader))),
			span("badge isr "+string(health(p)), l.Say(words.ISRCount, len(p.ISR), len(p.Replicas), p.MinISR)),
			span("label", l.Say(words.LeaderEpoch, p.LeaderEpoch)),
			optional(c.Ruler.Legend, span("label legend", l.Say(words.Legend))),
		),
		app.Div().Body(rows...),
	)
}

// row lays out a label and one slot for each offset of the ruler.
func (c *partitionCard) row(class string, label []app.UI, slot func(record.Offset, app.HTMLDiv) app.UI) app.HTMLDiv {
	var slots []app.UI
	for offset := c.Ruler.From; offset < c.Ruler.until(); offset++ {
		slots = append(slots, slot(offset, app.Div().Class(only(offset == c.Partition.HighWatermark, "watermark"))))
	}
	return app.Div().Class("lane", class).Body(app.Div().Class("who").Body(label...), app.Div().Class("slots").Body(slots...))
}

func (c *partitionCard) scale() app.UI {
	watermark := c.Partition.HighWatermark
	at, label := watermark, c.Language.Say(words.HighWatermark, watermark)
	if watermark < c.Ruler.From {
		at, label = c.Ruler.From, "← "+label
	}
	return c.row("scale", nil, func(offset record.Offset, slot app.HTMLDiv) app.UI {
		return slot.Body(
			optional(c.Ruler.numbers(offset), span("offset", strconv.FormatInt(int64(offset), 10)).Aria("hidden", true)),
			optional(offset == at, span("flag "+c.Ruler.lean(offset), label)),
		)
	})
}

func (c *partitionCard) replica(r view.Replica) app.UI {
	l, p := c.Language, c.Partition
	state := c.States[strconv.Itoa(int(r.Broker))]
	note := c.note(r)
	noteAt := max(r.End, c.Ruler.From)
	inline := !c.Ruler.Stacked && int(c.Ruler.until()-noteAt)*c.Ruler.SlotWidth >= noteWidth
	label := []app.UI{
		app.Strong().Text(l.Say(words.Broker, r.Broker)),
		optional(isDown(state), span("badge failure", l.Say(words.Down))),
		optional(state == view.Frozen, span("badge risk", l.State(state))),
		optional(r.Broker == p.Leader, span("badge leader", l.Say(words.Leader))),
		optional(slices.Contains(p.ISR, r.Broker), span("badge", "ISR")),
		optional(slices.Contains(p.ELR, r.Broker), span("badge risk", "ELR")),
		unseen(l.Say(words.ReplicaInWords, r.End, r.HighWatermark, r.Synced)),
		optional(!inline, note),
	}
	return c.row(only(isDown(state), "down"), label, func(offset record.Offset, slot app.HTMLDiv) app.UI {
		at := slices.IndexFunc(r.Records, func(stored view.Record) bool { return stored.Offset == offset })
		if at < 0 {
			return slot.Body(optional(inline && offset == noteAt, note))
		}
		return slot.Class(only(offset < r.Synced, "synced")).Body(c.cell(r.Records[at]))
	}).DataSet("broker", r.Broker)
}

// note says what is special about a replica, if anything.
func (c *partitionCard) note(r view.Replica) app.UI {
	l, p := c.Language, c.Partition
	leader := leaderOf(p)
	switch {
	case slices.ContainsFunc(r.Records, func(stored view.Record) bool { return stored.Lost }):
		return span("note failure", l.Say(words.LostHere))
	case r.End <= c.Ruler.From && r.End > r.Start:
		return span("note", l.Say(words.EndsAt, r.End))
	case leader != nil && slices.Contains(p.ISR, r.Broker) && r.End <= p.HighWatermark && p.HighWatermark < leader.End:
		return span("note", l.Say(words.HoldsBack))
	case r.End == r.Start:
		return span("note", l.Say(words.EmptyLog))
	}
	return nil
}

func (c *partitionCard) cell(r view.Record) app.UI {
	l := c.Language
	key, colour := "null", "keyless"
	if r.HasKey {
		key, colour = strconv.Quote(r.Key), "key"+strconv.Itoa(int(crc32.ChecksumIEEE([]byte(r.Key))%keyColours))
	}
	var under string
	switch {
	case r.Lost:
		under = l.Say(words.Lost)
	case c.Partition.LeaderEpoch > 0 && c.Ruler.SlotWidth < roomySlot:
		under = "e" + strconv.Itoa(int(r.Epoch))
	case c.Partition.LeaderEpoch > 0:
		under = l.Say(words.Epoch, r.Epoch)
	}
	full := l.Say(words.RecordInFull, r.Offset, r.Epoch, key, strconv.Quote(r.Value))
	return app.Div().Class("cell", colour, only(r.Offset >= c.Partition.HighWatermark, "unreplicated"), only(r.Lost, "lost")).
		Role("img").Title(full).Aria("label", full+only(r.Lost, ", "+under)).Body(
		app.B().Text(c.Ruler.caption(r)), optional(under != "", app.Small().Text(under)),
	)
}

func (c *partitionCard) reader(r reader) app.UI {
	at := min(max(r.Position, c.Ruler.From), c.Ruler.until()-1)
	mark := "△"
	if r.Position < at {
		mark = "←"
	} else if r.Position > at {
		mark = "→"
	}
	return c.row("reader", []app.UI{app.Strong().Text(r.Name), span("label", c.Language.Say(words.Consumer))},
		func(offset record.Offset, slot app.HTMLDiv) app.UI {
			if offset != at {
				return slot
			}
			return slot.Body(span("pointer", mark).Aria("hidden", true), span("flag "+c.Ruler.lean(offset), c.Language.Say(words.Position, r.Position)))
		})
}
