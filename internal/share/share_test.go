package share

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/sim"
)

// Links of format 1 are out there, so this one must open for ever. gzip(1) and base64(1) made it.
const golden = "run=1.H4sIAAAAAAAAA13MvQ3CMBCG4T5TnEQdyU7sOEHyMI59-RHBF_kcIYagZAEGYCskxiBQ0n1P8b0HGBfHvNAIaYtHGCidXbYSMI5zxH0wYrCyVaoxSglT" +
	"G9FpLRupYXI8WSGrWunGtJ3rfcDh3_CtaSGKxfWwJgqbR-CJVijLTOvsgVLAxDtPeIX38_G63Xd42mKG-ne7uDlDxcUHXBZMXq0AAAA"

var goldenRun = Run{
	Seed: 1<<64 - 1, Engine: 1, Hash: "0123456789abcdef0123456789abcdef", AtMs: new(int64(1500)),
	Script: "lab produce shop --topic orders --key 订单 --count 3\nlab wait 2s\n",
}

func linkTo(file string) string {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte(file))
	_ = packer.Close()
	return "run=1." + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

func wantFault(t *testing.T, what string, err error, fault Fault, detail string) {
	t.Helper()
	if got, is := errors.AsType[*Error](err); !is || got.Fault != fault || got.Detail != detail {
		t.Errorf("%s: got %v, want: %v", what, err, &Error{fault, detail})
	}
}

func TestALinkOfFormat1Opens(t *testing.T) {
	for name, link := range map[string]string{
		"golden":            golden,
		"made now":          goldenRun.Fragment(),
		"wrapped by mail":   golden[:70] + "\r\n " + golden[70:],
		"ending a sentence": golden + ").",
	} {
		if got, err := ReadFragment(link); err != nil || !IsFragment(link) || !reflect.DeepEqual(got, goldenRun) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if IsFragment("main") || IsFragment("") {
		t.Error("a place in the page is taken for a run")
	}
}

func TestEveryCutIsToldAsACut(t *testing.T) {
	for n := len(prefix); n < len(golden); n++ {
		_, err := ReadFragment(golden[:n])
		wantFault(t, golden[:n], err, CutShort, "")
	}
}

func TestNoChangedCharacterGivesAnotherRun(t *testing.T) {
	refused := 0
	for at := len(prefix); at < len(golden); at++ {
		for _, c := range "A9_" {
			got, err := ReadFragment(golden[:at] + string(c) + golden[at+1:])
			if _, is := errors.AsType[*Error](err); is {
				refused++
			} else if !reflect.DeepEqual(got, goldenRun) { // gzip's own header has bytes that mean nothing
				t.Errorf("%c at %d gives %+v, %v", c, at, got, err)
			}
		}
	}
	if refused < 2*len(golden) {
		t.Errorf("only %d changes were refused", refused)
	}
}

func TestADamagedLinkSaysWhatIsWrong(t *testing.T) {
	const header = "# glasslog run: format=1 engine=1 seed=1\n"
	for name, c := range map[string]struct {
		link   string
		fault  Fault
		detail string
	}{
		"a wrong checksum":   {golden[:len(golden)-9] + "AA" + golden[len(golden)-7:], Altered, ""},
		"no format":          {"run=" + golden[6:], Altered, ""},
		"no run inside":      {linkTo("lab kill 1"), Altered, ""},
		"markup":             {golden[:40] + "<b>" + golden[40:], BadCharacter, "<"},
		"a later format":     {"run=2.whatever%that&is", UnknownFormat, "2"},
		"too long":           {"run=1." + strings.Repeat("A", MaxFragmentBytes), LinkTooLong, ""},
		"too long, unpacked": {linkTo(header + strings.Repeat("#", 8*MaxFileBytes)), ScriptTooLong, ""},
		"no seed":            {linkTo("# glasslog run: format=1 engine=1\n"), BadHeader, "seed="},
	} {
		_, err := ReadFragment(c.link)
		wantFault(t, name, err, c.fault, c.detail)
	}
	longest := goldenRun
	longest.Script = strings.Repeat("#", sim.MaxScriptBytes)
	if got, err := ReadFragment(longest.Fragment()); err != nil || got.Script != longest.Script {
		t.Errorf("the longest script does not fit: %v", err)
	}
}

func TestUnpackingStopsAtTheLimit(t *testing.T) {
	bomb := base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(linkTo(strings.Repeat("#", 8*MaxFileBytes))[6:]))
	if file, err := unpack(bomb); err != nil || len(file) != MaxFileBytes+1 {
		t.Errorf("unpacked %d bytes, %v", len(file), err)
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{
		"# glasslog run: format=1 engine=2 seed=7 hash=ab\nls\n",
		"\uFEFF# glasslog run: format=1 engine=2 seed=7 hash=ab\r\nls\n",
		"\n \n  #  Glasslog Run:  HASH=AB\tseed = 7  engine=2 format=1 later=field \nls\n",
	} {
		if got, err := ReadFile(text, 3); err != nil || got != (Run{Seed: 7, Engine: 2, Hash: "ab", Script: "ls\n"}) {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
	const plain = "# my run\nls"
	if got, err := ReadFile(plain, 3); err != nil || got != (Run{Seed: 3, Script: plain}) {
		t.Errorf("a script with no header gives %+v, %v", got, err)
	}
	for header, detail := range map[string]string{
		"format=1 engine=1 seed=-1":                   "seed=-1",
		"format=1 engine=1 seed=18446744073709551616": "seed=18446744073709551616",
		"format=1 engine=1 seed=1 hash=<b>":           "hash=<b>",
		"format=1 engine=1 seed=1 at=soon":            "at=soon",
		"engine=1 seed=1":                             "format=",
	} {
		_, err := ReadFile("# glasslog run: "+header+"\nls", 1)
		wantFault(t, header, err, BadHeader, detail)
	}
	_, err := ReadFile("# glasslog run: format=2 seed=x\nls", 1)
	wantFault(t, "a later format", err, UnknownFormat, "2")
}
