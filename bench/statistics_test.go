package main

import (
	"slices"
	"testing"
	"time"
)

func TestSpread(t *testing.T) {
	for want, values := range map[spread][]float64{
		{7, 7, 7}:   {7},
		{2, 1, 90}:  {90, 1, 2},
		{3, 1, 100}: {4, 100, 1, 2},
	} {
		if got := spreadOf(values); got != want {
			t.Errorf("%v: got %v, want %v", values, got, want)
		}
	}
}

func TestQuantile(t *testing.T) {
	for _, test := range []struct{ samples, thousandths, want int }{
		{1000, 500, 500}, {1000, 990, 990}, {1000, 999, 999}, {1001, 999, 1000}, {10, 990, 10}, {3, 500, 2}, {1, 500, 1},
	} {
		var sorted []time.Duration
		for i := range test.samples {
			sorted = append(sorted, time.Duration(i+1))
		}
		if got := quantile(sorted, test.thousandths); int(got) != test.want {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}

func TestAStallCountsAgainstEveryRecordItHeldUp(t *testing.T) {
	s := schedule{time.Unix(0, 0), 10}
	var done []time.Time
	for _, at := range []time.Duration{5, 11, 60, 60, 60, 62} { // due at 0, 10, 20 and so on
		done = append(done, s.start.Add(at))
	}
	if got, want := s.delays(done, 1), []time.Duration{1, 12, 20, 30, 40}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
