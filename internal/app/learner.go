package app

import (
	"errors"
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/progress"
)

// Where the browser stores progress, and what it had there if that could not be read.
const (
	progressKey        = "glasslog.progress"
	damagedProgressKey = "glasslog.progress.damaged"
)

// learner is the progress of whoever uses this browser.
type learner struct {
	record  progress.Record
	trouble *words.Phrase // with the stored copy, if there is any
	unsaved bool          // the record holds for this visit only
}

// learner reads the stored progress at its first call.
func (s *Site) learner() *learner {
	if s.reader == nil {
		s.reader = &learner{record: progress.Record{}}
		s.reader.refresh()
	}
	return s.reader
}

// storage calls a method of localStorage, which throws where it is full or switched off.
func storage(method string, args ...any) (result app.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("localStorage: %v", cause)
		}
	}()
	// Unlike Get, a call turns the getter's exception into a panic.
	store := app.Window().Get("Reflect").Call("get", app.Window(), "localStorage")
	return store.Call(method, args...), nil
}

// refresh takes in what another tab may have stored.
func (l *learner) refresh() {
	if l.unsaved {
		return
	}
	stored, err := storage("getItem", progressKey)
	if err != nil || stored.IsNull() {
		return
	}
	switch record, err := progress.Read([]byte(stored.String())); {
	case err == nil:
		l.record = record
	case errors.Is(err, progress.ErrNewer):
		l.trouble, l.unsaved = &words.StoredProgressNewer, true
	default:
		_, err := storage("setItem", damagedProgressKey, stored)
		l.trouble, l.unsaved = &words.StoredProgressDamaged, err != nil
	}
}

func (l *learner) change(edit func(progress.Record)) {
	l.refresh()
	edit(l.record)
	if l.unsaved {
		return
	}
	data := l.record.File()
	if len(data) <= progress.MaxBytes {
		if _, err := storage("setItem", progressKey, string(data)); err == nil {
			return
		}
	}
	l.trouble, l.unsaved = &words.ProgressNotSaved, true
}

func (l *learner) note(lesson *course.Lesson, edit func(*progress.Lesson)) {
	l.change(func(record progress.Record) {
		entry := record[lesson.ID]
		edit(&entry)
		record[lesson.ID] = entry
	})
}

// tally counts the numbered lessons, and those of them that are done.
func (s *Site) tally() (done, all int) {
	for i := range s.Lessons {
		if lesson := &s.Lessons[i]; lesson.Kind == course.PlainLesson {
			all++
			if s.learner().record[lesson.ID].Done {
				done++
			}
		}
	}
	return done, all
}

// progressLink is the header's count. It leads to the map of the course.
func (r *root) progressLink() app.UI {
	done, all := r.site.tally()
	return app.A().ID("tally").Class("tally").Href(r.site.Base + "#" + progressAnchor).Text(r.language.Say(words.DoneOf, done, all))
}
