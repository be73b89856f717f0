package share

import (
	"errors"
	"reflect"
	"testing"

	"github.com/glasslog/glasslog/internal/fuzztest"
)

// Any text, as a link or as a file, gives a fault that the page can word, or a run that can be
// shared again with no change.
func FuzzLinks(f *testing.F) {
	f.Add(golden)
	f.Add(golden[:70] + "\r\n " + golden[70:] + ").")
	f.Add(goldenRun.File())
	f.Add("\uFEFF #  Glasslog Run:  HASH=AB\tseed = 7  engine=2 format=1 later=field \r\nls\n")
	f.Add("lab kill 1")
	f.Fuzz(func(t *testing.T, text string) {
		var run Run
		var err error
		fuzztest.Within(t, 4*MaxFileBytes+100*len(text), func() {
			if IsFragment(text) {
				run, err = ReadFragment(text)
			} else {
				run, err = ReadFile(text, 3)
			}
		})
		if err != nil {
			if _, typed := errors.AsType[*Error](err); !typed || len(err.Error()) > 400 {
				t.Fatalf("the fault is untyped or long: %v", err)
			}
			return
		}
		link := run.Fragment()
		if len(link) > MaxFragmentBytes || len(run.File()) > MaxFileBytes {
			return
		}
		if again, err := ReadFragment(link); err != nil || !reflect.DeepEqual(again, run) {
			t.Fatalf("%+v came back as %+v, %v", run, again, err)
		}
	})
}
