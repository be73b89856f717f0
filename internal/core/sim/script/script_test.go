package script

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func parse(t *testing.T, text string) []Pipeline {
	t.Helper()
	pipelines, err := Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return pipelines
}

func TestWords(t *testing.T) {
	for text, want := range map[string][]string{
		`a 'b c' "d \"e\" \$ \n" f\ g ''`:         {"a", "b c", `d "e" $ \n`, "f g", ""},
		`a b#c x='|' * [a] {1,2} ~ # comment`:     {"a", "b#c", "x=|", "*", "[a]", "{1,2}", "~"},
		`a $'\t\x41\101\u00e9\'\q'`:               {"a", "\tAAé'\\q"},
		"a \\\n  b\\\nc \\  \r\n d":               {"a", "bc", "d"},
		"lab until a.b >= 10 --timeout 5m":        {"lab", "until", "a.b", ">=", "10", "--timeout", "5m"},
		"lab expect a.b < -1":                     {"lab", "expect", "a.b", "<", "-1"},
		"lab expect 3<=a.b":                       {"lab", "expect", "3<=a.b"},
		"lab expect 'a.b > 1'":                    {"lab", "expect", "a.b > 1"},
		"lab expect a.b > 1 # not a file named 1": {"lab", "expect", "a.b", ">", "1"},
	} {
		if got := parse(t, text)[0].Commands[0]; !reflect.DeepEqual(got, Command{Line: 1, Args: want}) {
			t.Errorf("%s: got %+v, want %q", text, got, want)
		}
	}
}

const sample = `# a comment

cat > f <<EOF; b < f | c \
  d
one \$ \x
EOF
e <<'END'
$two \
EOF
END
`

func TestStructure(t *testing.T) {
	want := []Pipeline{
		{3, []Command{{Line: 3, Args: []string{"cat"}, Output: "f", Here: new("one $ \\x\n")}}},
		{3, []Command{{Line: 3, Args: []string{"b"}, Input: "f"}, {Line: 3, Args: []string{"c", "d"}}}},
		{7, []Command{{Line: 7, Args: []string{"e"}, Here: new("$two \\\nEOF\n")}}},
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for _, text := range []string{
		sample, "\uFEFF" + sample, utf16, strings.TrimSpace(sample),
		strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, "\n", "\r"), strings.ReplaceAll(sample, "\n", " \t\n"),
	} {
		if got := parse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
	for _, pipeline := range want {
		if again := parse(t, pipeline.String())[0]; again.String() != pipeline.String() {
			t.Errorf("%q became %q", pipeline, again)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, cause := range map[string]string{
		"a $B": "variables", `a "${B}"`: "variables", "B=1": "variables", "export B=1": "variables",
		"a $(b)": "substitution", "a `b`": "substitution", "a $((1))": "arithmetic",
		"a && b": `"&&"`, "a || b": `"||"`, "a |& b": `"|&"`, "a &": `"&"`, "! a": `"!"`,
		"a >> f": `">>"`, "a 2>&1": `"2>&"`, "a <<< b": `"<<<"`, "a > f > g": "only one", "> f": "needs a command",
		"for i in 1; do a; done": "loops", "if a; then b; fi": "conditionals", "f() { a; }": "functions",
		"(a)": "subshells", "a | { b; }": "groups", "a <<EOF\nb": "unclosed here-document", "a \xff": "UTF-8",

		strings.Repeat("a | ", 99) + "a":       "at most 16",
		strings.Repeat("( ", 400_000):          "nested",
		strings.Repeat("if ", 300_000):         "nested",
		strings.Repeat(`"$(`, 300_000):         "nested",
		"a $((" + strings.Repeat("(", 900_000): "nested",
	} {
		_, err := Parse("fine\n" + text)
		if err == nil || err.Line != 2 || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v, want line 2: ...%s...", text, err, cause)
		}
	}
}

func TestAnyArgumentSurvivesPrinting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("'\"\\ \n\r$#=<>0"))),
			rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
		want := []Pipeline{{1, []Command{{Line: 1, Args: append([]string{"a"}, rapid.SliceOf(word).Draw(t, "args")...)}}}}
		if got, err := Parse(want[0].String()); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %+v, %v", want[0], got, err)
		}
	})
}
