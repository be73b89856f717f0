package app

import (
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/view"
)

// linkDelay is long enough to watch a message cross at normal speed.
const linkDelay = "500ms"

// target is what the faults on offer would hit: a process or, with a peer, the link between them.
type target struct{ name, peer string }

func targetNamed(text string) target {
	name, peer, _ := strings.Cut(text, " ")
	return target{name, peer}
}

func (t target) String() string { return strings.TrimSpace(t.name + " " + t.peer) }

// faultOffer is a lab command, and whether it would change anything now.
type faultOffer struct {
	id, label, key, command string
	enabled                 bool
}

func processNamed(cluster view.Cluster, name string) (view.Process, bool) {
	if at := slices.IndexFunc(cluster.Processes, func(p view.Process) bool { return p.Name == name }); at >= 0 {
		return cluster.Processes[at], true
	}
	return view.Process{}, false
}

// faults is empty if the target does not exist at this moment.
func (t target) faults(l words.Language, cluster view.Cluster) []faultOffer {
	p, exists := processNamed(cluster, t.name)
	if _, paired := processNamed(cluster, t.peer); !exists || t.peer != "" && !paired {
		return nil
	}
	// Drops and refusals are not in a picture, so there may always be something to heal.
	heal := faultOffer{"heal", l.Say(words.FaultHeal), "H", "lab heal", true}
	if t.peer != "" {
		there, back := linkOffers(l, cluster, t.name, t.peer), linkOffers(l, cluster, t.peer, t.name)
		there[0].key, there[1].key = "O", "D"
		back[0].id, back[1].id = "hold-back", "delay-back"
		return []faultOffer{there[0], back[0], there[1], back[1], heal}
	}
	offer := func(verb string, label words.Phrase, key string, enabled bool) faultOffer {
		return faultOffer{verb, l.Say(label), key, "lab " + verb + " " + p.Name, enabled}
	}
	up := !isDown(p.State) && p.State != view.Finished
	offers := []faultOffer{
		offer("stop", words.FaultStop, "S", up && p.State != view.Stopping),
		offer("kill", words.FaultKill, "K", up),
		offer("powercut", words.FaultPowerCut, "P", p.State != view.PowerCut && p.State != view.Wiped),
	}
	if !isClient(p) { // a client has no disk
		offers = append(offers, offer("wipe", words.FaultWipe, "W", p.State != view.Wiped))
	}
	return append(offers,
		offer("freeze", words.FaultFreeze, "F", up && p.State != view.Frozen),
		offer("isolate", words.FaultIsolate, "I", !p.Isolated),
		offer("start", words.FaultStart, "R", p.State != view.Running && p.State != view.Starting),
		heal)
}

func linkOffers(l words.Language, cluster view.Cluster, from, to string) [2]faultOffer {
	var held, delayed bool
	for _, f := range cluster.Links {
		if f.From == from && f.To == to {
			held, delayed = held || f.Held && f.API == "", delayed || f.DelayMs > 0
		}
	}
	return [2]faultOffer{
		{"hold", l.Say(words.FaultHold, from, to), "", "lab hold " + from + " " + to, !held},
		{"delay", l.Say(words.FaultDelay, from, to), "", "lab delay " + from + " " + to + " " + linkDelay, !delayed},
	}
}

// faultBar has a button for each fault of the target. Its list of peers is the keyboard's way to a link.
func (m clusterMap) faultBar() app.UI {
	l, t := m.l, m.target
	offers := t.faults(l, m.cluster)
	if len(offers) == 0 {
		return app.Div().Class("slot")
	}
	var buttons []app.UI
	for _, f := range offers {
		buttons = append(buttons, control("run", f.command).ID("fault-"+f.id).Class("button").Title(f.command).
			Aria("disabled", !f.enabled).Aria("keyshortcuts", f.key).
			Body(app.Text(f.label), optional(f.key != "", app.Kbd().Aria("hidden", true).Text(f.key))))
	}
	peers := []app.UI{app.Option().Attr("value", itself).Selected(t.peer == "").Text(l.Say(words.TheProcess))}
	own, _ := processNamed(m.cluster, t.name)
	for _, p := range m.cluster.Processes {
		if p.Name != t.name && (!isClient(p) || !isClient(own)) {
			peers = append(peers, app.Option().Value(p.Name).Selected(p.Name == t.peer).Text(l.Say(words.LinkTo, words.Process(p.Name))))
		}
	}
	title := processTitle(l, own)
	return app.Div().ID("faults").Class("fault-bar").Role("group").Aria("label", l.Say(words.FaultsOf, title)).Attr("data-target", t.String()).Body(
		app.Strong().Text(title),
		app.Select().ID("fault-peer").Aria("label", l.Say(words.WhatToHit)).Body(peers...),
		app.Div().Body(buttons...),
		control("close", "faults").ID("fault-close").Class("link").Text(l.Say(words.CloseFaults)),
	)
}

// itself stands for no peer in the list, since go-app drops an empty attribute. No name is like it.
const itself = "."
