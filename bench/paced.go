package main

import (
	"slices"
	"time"
)

// pacedWarmUp is sent at the same rate, before the records that count.
const pacedWarmUp = 500 * time.Millisecond

// schedule says when each record of an open loop is due, however late those before it were.
type schedule struct {
	start    time.Time
	interval time.Duration
}

func (s schedule) due(i int) time.Time { return s.start.Add(time.Duration(i) * s.interval) }

// delays returns how long after it was due each record from the first was done, in order of length.
func (s schedule) delays(done []time.Time, first int) []time.Duration {
	var delays []time.Duration
	for i := first; i < len(done); i++ {
		delays = append(delays, done[i].Sub(s.due(i)))
	}
	slices.Sort(delays)
	return delays
}

// runPaced sends at a steady rate to a new topic. It returns the sorted delays until each record was
// handed to the client, and until it was confirmed. Both count from when it was due, so a stall
// shows in every record that it held up.
func (t *trial) runPaced(b broker, perSecond int) (sending, confirming []time.Duration, err error) {
	interval := time.Second / time.Duration(perSecond)
	untimed, count := int(pacedWarmUp/interval), int((pacedWarmUp+t.duration)/interval)
	sent, confirmed := make([]time.Time, count), make([]time.Time, lap+count)
	l, err := t.startLoad(b, uniqueTopic(), loadStyle{noLinger: true, confirmed: func(n int) { confirmed[n] = time.Now() }})
	if err != nil {
		return nil, nil, err
	}
	defer l.stop()
	if err := l.pass(lap); err != nil { // opens every connection
		return nil, nil, err
	}
	s := schedule{time.Now(), interval}
	for i := range count {
		for time.Until(s.due(i)) > 0 {
			nap(time.Until(s.due(i)))
		}
		sent[i] = time.Now()
		if err := l.write(1); err != nil {
			return nil, nil, err
		}
	}
	if err := l.settle(); err != nil {
		return nil, nil, err
	}
	return s.delays(sent, untimed), s.delays(confirmed[lap:], untimed), nil
}
