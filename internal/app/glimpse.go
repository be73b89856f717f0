package app

import (
	"time"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/core/sim"
)

// glimpseEvery spaces the readings of a run while time passes, since one may go through many records.
const glimpseEvery = 500 * time.Millisecond

// glimpse keeps what was read from a run's present, until the question or the present changes.
type glimpse[Question comparable, Answer any] struct {
	question Question
	present  string
	readAt   time.Time
	value    Answer
}

func (g *glimpse[Question, Answer]) forget() { *g = glimpse[Question, Answer]{} }

func (g *glimpse[Question, Answer]) refresh(s *session.Session, question Question, read func(*sim.Lab, Question) Answer) {
	s.Shown().Inspect(func(lab *sim.Lab) {
		present := lab.TraceHash() + lab.Elapsed().String()
		tooSoon := (s.Playing() || s.Busy()) && time.Since(g.readAt) < glimpseEvery
		if question != g.question || present != g.present && !tooSoon {
			g.question, g.present, g.readAt, g.value = question, present, time.Now(), read(lab, question)
		}
	})
}
