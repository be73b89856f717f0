package app

import (
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// repaintEvery is the least time between two drawings of a part while time passes. Nobody reads
// figures that change faster.
const repaintEvery = 100 * time.Millisecond

// slowFrame is the length of a frame that has missed the screen's next refresh.
const slowFrame = 18 * time.Millisecond

// painter rations drawing. While time passes, a frame redraws only the part that has waited
// longest, so its cost does not grow with the number of parts. At rest all show the same moment.
type painter struct {
	canvases map[string]*canvas
	frame    int
	now      time.Time
	due      *canvas
	all      bool
	touched  bool // the learner has changed something, which must show at once
}

type canvas struct {
	draw    func() app.UI
	rest    time.Duration // beyond repaintEvery
	drawn   int           // in that frame
	drawnAt time.Time
	wanted  int // the last frame that had it
}

func (p *painter) begin(moving bool) { p.beginAt(time.Now(), moving) }

func (p *painter) beginAt(now time.Time, moving bool) {
	if p.canvases == nil {
		p.canvases = map[string]*canvas{}
	}
	catchingUp := p.due != nil && now.Sub(p.now) > slowFrame // the last part took too long, so this frame has none
	p.now, p.all, p.touched, p.due = now, !moving || p.touched, false, nil
	for name, c := range p.canvases {
		switch {
		case c.wanted < p.frame:
			delete(p.canvases, name)
		case catchingUp:
		case now.Sub(c.drawnAt) >= repaintEvery+c.rest && (p.due == nil || c.drawnAt.Before(p.due.drawnAt)):
			p.due = c
		}
	}
	p.frame++
}

// turn reports whether the part with that name is to be drawn in this frame.
func (p *painter) turn(name string) bool {
	c, known := p.canvases[name]
	if !known {
		c = &canvas{}
		p.canvases[name] = c
	}
	c.wanted = p.frame
	if !known || p.all || c == p.due {
		c.drawn, c.drawnAt = p.frame, p.now
	}
	return c.drawn == p.frame
}

// part stands for what draw returns, which is called only if the part's turn has come.
func (p *painter) part(name string, draw func() app.UI) app.UI {
	p.turn(name)
	c := p.canvases[name]
	c.draw = draw
	return &painted{Name: name, Frame: c.drawn, painter: p}
}

// still is part for what seldom changes while time passes.
func (p *painter) still(name string, draw func() app.UI) app.UI {
	ui := p.part(name, draw)
	p.canvases[name].rest = 2 * repaintEvery
	return ui
}

// painted is a component so that go-app skips it while its exported fields stay the same.
type painted struct {
	app.Compo
	Name    string
	Frame   int
	painter *painter
}

func (c *painted) Render() app.UI { return c.painter.canvases[c.Name].draw() }
