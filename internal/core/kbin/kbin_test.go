package kbin

import (
	"encoding/hex"
	"errors"
	"testing"
)

func sample() Writer {
	var w Writer
	w.Int8(-2)
	w.Int64(-3)
	w.Text("ab")
	w.OptionalText("")
	w.Bytes(nil)
	w.OptionalBytes(nil)
	w.Count(1)
	w.Int16(7)
	return w
}

func readsSample(r *Reader) bool {
	scalars := r.Int8() == -2 && r.Int64() == -3 && r.Text() == "ab" && r.Text() == ""
	empty, null := r.Bytes(), r.Bytes()
	return scalars && empty != nil && null == nil && r.Count() == 1 && r.Int16() == 7
}

func TestRoundTrip(t *testing.T) {
	const want = "fe" + "fffffffffffffffd" + "00026162" + "ffff" + "00000000" + "ffffffff" + "00000001" + "0007"
	if got := hex.EncodeToString(sample()); got != want {
		t.Errorf("wrote %s, want %s", got, want)
	}
	if r := NewReader(sample()); !readsSample(r) || r.Err() != nil || r.Left() != 0 {
		t.Errorf("the sample does not read back: %v, %d bytes left", r.Err(), r.Left())
	}
}

func TestEveryPrefixIsMalformed(t *testing.T) {
	for size := range len(sample()) {
		if r := NewReader(sample()[:size]); readsSample(r) || !errors.Is(r.Err(), errMalformed) {
			t.Errorf("the first %d bytes gave %v", size, r.Err())
		}
	}
}

func TestCountCannotExceedTheData(t *testing.T) {
	r := NewReader([]byte{0x7f, 0xff, 0xff, 0xff, 0})
	if n := r.Count(); n != 0 || !errors.Is(r.Err(), errMalformed) {
		t.Errorf("got %d, %v", n, r.Err())
	}
}
