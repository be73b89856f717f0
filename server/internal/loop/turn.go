package loop

// turn is an input, the read jobs that it starts, and those that their callbacks start.
type turn struct {
	pending int
	over    func()
}

// PostTurn is Post, and calls over on the loop once the input and all its reading are done.
// Timers and other jobs are not waited for, so a fetch that waits for records ends its turn.
func (l *Loop) PostTurn(input, over func()) bool {
	return l.Post(func() { l.spend(&turn{pending: 1, over: over}, input) })
}

func (l *Loop) prolong(t *turn, done func(error)) func(error) {
	t.pending++
	return func(err error) { l.spend(t, func() { done(err) }) }
}

func (l *Loop) spend(t *turn, step func()) {
	l.turn = t
	step()
	l.turn = nil
	if t.pending--; t.pending == 0 {
		t.over()
	}
}
