package transport

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func TestLoansNeverOverlap(t *testing.T) {
	a, random := &arena{space: make([]byte, 1000)}, rand.New(rand.NewPCG(1, 2))
	var loans []*loan
	refused := 0
	for turn := range 5000 {
		if l := a.borrow(1 + random.IntN(200)); l == nil {
			refused++
		} else {
			copy(l.bytes, bytes.Repeat([]byte{byte(turn)}, cap(l.bytes)))
			loans = append(loans, l)
		}
		for len(loans) > 0 && random.IntN(2) == 0 {
			at := random.IntN(len(loans))
			if held := loans[at].toHeap(); bytes.Count(held, held[:1]) != len(held) {
				t.Fatalf("another loan wrote into this one: %v", held)
			}
			loans[at].repay() // a second time frees nobody else's
			loans = slices.Delete(loans, at, at+1)
		}
	}
	for _, l := range loans {
		l.repay()
	}
	if refused == 0 || a.borrow(1001) != nil || a.borrow(1000) == nil {
		t.Errorf("%d were refused, and the arena is left with %v", refused, a.lent)
	}
}

func TestAForgottenLoanComesBack(t *testing.T) {
	a := &arena{space: make([]byte, 1000)}
	a.borrow(1000)
	for rounds := 0; a.borrow(1000) == nil; rounds++ {
		if runtime.GC(); rounds == 10_000 {
			t.Fatal("the arena is still full")
		}
	}
}
