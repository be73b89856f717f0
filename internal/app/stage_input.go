package app

import (
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// control makes a button of the stage. It says in its attributes what it does, and to what.
func control(verb, object string) app.HTMLButton {
	return app.Button().Type("button").Attr("data-do", verb).Attr("data-on", object)
}

// nearest reads an attribute from an event's target or the first ancestor that has it.
func nearest(e app.Event, attribute string) string {
	if element := e.Get("target").Call("closest", "["+attribute+"]"); element.Truthy() {
		return element.Call("getAttribute", attribute).String()
	}
	return ""
}

func (w *workbench) stageChanged() {
	w.scene.painter.touched = true
	w.changed()
}

func (w *workbench) stageClicked(ctx app.Context, e app.Event) {
	s, object := &w.scene, nearest(e, "data-on")
	p, _ := w.partitionNamed(nearest(e, "data-partition"))
	switch nearest(e, "data-do") {
	case "switch":
		on := s.switches()[object]
		*on = !*on
	case "aim":
		w.aim(targetNamed(object))
	case "close":
		w.closeFaults()
	case "run":
		if nearest(e, "aria-disabled") != "true" {
			w.session.Type(object)
		}
	case "open":
		p, _ = w.partitionNamed(object)
		w.selected = p.TopicPartition
		w.scrollToPartition(p.TopicPartition)
	case "move":
		w.moveLens(p, object)
	case "pick":
		broker, _ := strconv.Atoi(nearest(e, "data-broker"))
		offset, _ := strconv.ParseInt(object, 10, 64)
		w.pick(p, proto.NodeID(broker), record.Offset(offset))
	default:
		ctx.PreventUpdate()
		return
	}
	w.stageChanged()
}

func (w *workbench) stageInput(_ app.Context, e app.Event) {
	value := e.Get("target").Get("value").String()
	if p, ok := w.partitionNamed(nearest(e, "data-partition")); ok {
		step, _ := strconv.Atoi(value)
		w.setLens(p, w.rulerOf(p).slid(step))
	} else {
		w.scene.target.peer = only(value != itself, value)
	}
	w.stageChanged()
}

func (w *workbench) stageKeyed(ctx app.Context, e app.Event) {
	key, element := e.Get("key"), e.Get("target")
	plain := key.Truthy() && !e.Get("ctrlKey").Bool() && !e.Get("metaKey").Bool() && !e.Get("altKey").Bool()
	if !plain || element.Call("matches", "input, select").Bool() && key.String() != "Escape" || !w.stageKey(e, key.String()) {
		ctx.PreventUpdate()
		return
	}
	e.PreventDefault()
	e.Call("stopPropagation") // the clock has keys too
	w.stageChanged()
}

// stageKey acts on the thing that has the focus, and reports whether the key means anything there.
func (w *workbench) stageKey(e app.Event, key string) bool {
	if key == "Escape" {
		if w.scene.target.name != "" && (w.record == nil || nearest(e, "data-target") != "") {
			w.closeFaults()
			return true
		}
		had := w.record != nil
		w.record = nil
		return had
	}
	if p, ok := w.partitionNamed(nearest(e, "data-ruler")); ok {
		return w.rulerKey(p, key)
	}
	name := nearest(e, "data-target")
	if name == "" {
		return false
	}
	t := targetNamed(name)
	for _, f := range t.faults(w.Language, w.picture.Cluster) {
		if f.key != "" && strings.EqualFold(f.key, key) {
			if w.scene.target = t; f.enabled {
				w.session.Type(f.command)
			}
			return true
		}
	}
	return nearest(e, "data-process") != "" && w.nodeKey(t, key)
}

func (w *workbench) nodeKey(t target, key string) bool {
	if key == "Enter" || key == " " {
		w.aim(t)
		return true
	}
	by := map[string]int{"ArrowLeft": -1, "ArrowUp": -1, "ArrowRight": 1, "ArrowDown": 1}[key]
	if by == 0 {
		return false
	}
	all := w.picture.Cluster.Processes
	at := slices.IndexFunc(all, func(p view.Process) bool { return p.Name == t.name })
	w.scene.target = target{name: all[(at+by+len(all))%len(all)].Name}
	w.focusLater("process-" + w.scene.target.name)
	return true
}

// aim offers the faults of a process or link.
func (w *workbench) aim(t target) {
	w.scene.target = t
	w.afterDrawing("#faults", func(bar app.Value) { bar.Call("scrollIntoView", map[string]any{"block": "nearest"}) })
}

func (w *workbench) closeFaults() {
	w.focusLater("process-" + w.scene.target.name)
	w.scene.target = target{}
}

func (w *workbench) focusLater(id string) {
	w.afterDrawing("#"+id, func(element app.Value) { element.Call("focus") })
}

// afterDrawing acts on an element, if the next frame has it.
func (w *workbench) afterDrawing(selector string, act func(app.Value)) {
	w.ctx.Defer(func(app.Context) {
		if element := app.Window().Get("document").Call("querySelector", selector); element.Truthy() {
			act(element)
		}
	})
}

func (w *workbench) scrollToPartition(tp proto.TopicPartition) {
	w.afterDrawing("#stage [data-partition="+strconv.Quote(tp.String())+"]", func(card app.Value) {
		card.Call("scrollIntoView", map[string]any{"block": "nearest"})
	})
}

func (w *workbench) partitionNamed(name string) (view.Partition, bool) {
	for _, topic := range w.picture.Cluster.Topics {
		if digits, ok := strings.CutPrefix(name, topic.Name+"-"); ok {
			if n, err := strconv.Atoi(digits); err == nil && n >= 0 && n < len(topic.Partitions) {
				return topic.Partitions[n], true
			}
		}
	}
	return view.Partition{}, false
}

func (w *workbench) rulerOf(p view.Partition) ruler {
	return newRuler(p, w.width, w.scene.lenses[p.TopicPartition])
}

func (w *workbench) setLens(p view.Partition, through lens) {
	if w.scene.lenses == nil {
		w.scene.lenses = map[proto.TopicPartition]lens{}
	}
	w.scene.lenses[p.TopicPartition] = through
}

func (w *workbench) moveLens(p view.Partition, move string) {
	w.setLens(p, w.rulerOf(p).moved(move))
}

var rulerMoves = map[string]string{
	"Home": toStart, "End": toEnd, "PageUp": pageBack, "PageDown": pageOn, "+": zoomIn, "=": zoomIn, "-": zoomOut,
}

func (w *workbench) rulerKey(p view.Partition, key string) bool {
	if move, ok := rulerMoves[key]; ok {
		w.moveLens(p, move)
		return true
	}
	step, ok := map[string][2]int{"ArrowLeft": {-1, 0}, "ArrowRight": {1, 0}, "ArrowUp": {0, -1}, "ArrowDown": {0, 1}}[key]
	if !ok || len(p.Replicas) == 0 {
		return false
	}
	r := w.rulerOf(p)
	row := max(0, slices.IndexFunc(p.Replicas, func(r view.Replica) bool { return r.Broker == w.scene.cursor }))
	offset := r.from
	if w.record != nil && w.record.TopicPartition == p.TopicPartition {
		offset, row = w.record.Offset+record.Offset(step[0]), (row+step[1]+len(p.Replicas))%len(p.Replicas)
	} else {
		step[0] = 1
	}
	if offset < r.start || offset >= r.end {
		return true
	}
	if !r.shows(offset) || !r.cells {
		w.setLens(p, r.around(offset, 0))
		w.look()
		p, _ = w.partitionNamed(p.String())
	}
	if broker, found, ok := nextRecord(p, row, offset, step[0]); ok {
		w.pick(p, broker, found)
	}
	return true
}

// nextRecord finds the record at an offset or, across a gap, the next in a direction. It prefers
// the replica in the given row.
func nextRecord(p view.Partition, row int, offset record.Offset, direction int) (proto.NodeID, record.Offset, bool) {
	for ; offset >= p.From && offset < p.Until; offset += record.Offset(direction) {
		for i := range p.Replicas {
			if r := p.Replicas[(row+i)%len(p.Replicas)]; recordAt(r, offset) != nil {
				return r.Broker, offset, true
			}
		}
		if direction == 0 {
			break
		}
	}
	return proto.NoNode, 0, false
}

func recordAt(r view.Replica, offset record.Offset) *view.Record {
	if at := slices.IndexFunc(r.Records, func(stored view.Record) bool { return stored.Offset == offset }); at >= 0 {
		return &r.Records[at]
	}
	return nil
}

// pick selects a record. While time plays, the ruler then stays where it is.
func (w *workbench) pick(p view.Partition, broker proto.NodeID, offset record.Offset) {
	for _, replica := range p.Replicas {
		if replica.Broker != broker {
			continue
		}
		stored := recordAt(replica, offset)
		if r := w.rulerOf(p); stored == nil {
			w.setLens(p, r.around(offset, 0)) // it has left the picture since it was drawn
			return
		} else if w.session.Playing() {
			w.setLens(p, lens{pinned: true, from: r.from, zoom: r.zoom})
		}
		w.record = &view.RecordRef{TopicPartition: p.TopicPartition, Offset: offset, Epoch: stored.Epoch, ID: stored.ID}
		w.scene.cursor, w.scene.picked = broker, describeRecord(w.Language, p, *stored)
	}
}

// reveal selects a record and brings it onto the stage. The caller then calls changed.
func (w *workbench) reveal(ref view.RecordRef) {
	w.record, w.selected, w.scene.picked = &ref, ref.TopicPartition, ""
	w.scene.internal = w.scene.internal || proto.IsInternalTopic(ref.Topic)
	w.scene.painter.touched = true
	if p, ok := w.partitionNamed(ref.TopicPartition.String()); ok {
		w.setLens(p, newRuler(p, w.width, lens{}).around(ref.Offset, 0))
		w.scrollToPartition(p.TopicPartition)
	}
}
