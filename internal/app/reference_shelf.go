package app

import (
	"encoding/json"
	"errors"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/reference"
)

// shelf holds the reference's text, which is too long to be in the wasm.
type shelf struct {
	book    reference.Book // nil until it has come
	err     error
	waiting []app.Context
}

// fetch gets the book unless it is here, and then has ctx's component drawn again.
func (s *shelf) fetch(ctx app.Context) {
	if s.book != nil {
		return
	}
	if s.waiting = append(s.waiting, ctx); len(s.waiting) > 1 {
		return
	}
	settle(app.Window().Call("unpackLines", htmlElement().Get("dataset").Get("reference")), func(lines app.Value, err error) { // in boot.js
		if s.err = err; err == nil {
			s.err = json.Unmarshal([]byte(lines.Index(0).String()), &s.book)
		}
		for _, ctx := range s.waiting {
			ctx.Dispatch(func(ctx app.Context) { ctx.Defer(showAnchor) })
		}
		s.waiting = nil
	})
}

// settle tells done what comes of a promise.
func settle(promise app.Value, done func(app.Value, error)) {
	var kept, broken app.Func
	finish := func(failed bool) app.Func {
		return app.FuncOf(func(_ app.Value, args []app.Value) any {
			kept.Release()
			broken.Release()
			if failed {
				done(args[0], errors.New(app.Window().Call("String", args[0]).String()))
			} else {
				done(args[0], nil)
			}
			return nil
		})
	}
	kept, broken = finish(false), finish(true)
	promise.Call("then", kept, broken)
}
