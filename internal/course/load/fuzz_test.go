package load_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/load"
	"github.com/glasslog/glasslog/internal/fuzztest"
)

var (
	placed      = regexp.MustCompile(`^demo/(?s:.*):\d+: `)
	inertTag    = regexp.MustCompile(`^(p|em|strong|code|pre|a|[uo]l|li|h\d|hr|br|blockquote|t(able|head|body|r|h|d))$`)
	inertTarget = regexp.MustCompile(`(?i)^(https?://|\.\./\.\./)`)
)

// A faulty lesson is refused with a file and a line. A sound one reaches the page unchanged, and
// its text can run no script there.
func FuzzLessons(f *testing.F) {
	f.Add(plan, words, "lab cluster")
	f.Add(plan, strings.Replace(words, "*line*", "[x](/planner/?a=1) <https://a.example>\n\n      | a |\n      |--|\n      | &lt; |", 1), "")
	f.Add("format: 1\nnumber: &n 7\nsteps: &s [*n, *s]", "title: &t [*t]\n<<: *t", "(")
	f.Fuzz(func(t *testing.T, plan, words, setup string) {
		texts := map[string]string{"lesson.yaml": plan, "en.yaml": words, "zh-CN.yaml": words, "setup.lab": setup}
		files := sample(func(file, _ string) string { return texts[file] })
		var lesson course.Lesson
		var err error
		fuzztest.Within(t, 8<<20+4000*len(plan+words+setup), func() { lesson, err = load.One(files, "demo") })
		if err != nil {
			if !placed.MatchString(err.Error()) {
				t.Fatalf("the mistake has no place: %v", err)
			}
			return
		}
		sent, err := json.Marshal(lesson)
		var back course.Lesson
		if err == nil {
			err = json.Unmarshal(sent, &back)
		}
		if again, _ := json.Marshal(back); err != nil || !bytes.Equal(again, sent) {
			t.Fatalf("%s came back as %s, %v", sent, again, err)
		}
		for _, step := range lesson.Steps {
			for _, body := range step.Body {
				wantInert(t, body)
			}
		}
	})
}

func wantInert(t *testing.T, markup string) {
	t.Helper()
	for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type != html.TextToken && !inertTag.MatchString(token.Data) {
			t.Fatalf("%s has %s", markup, token)
		}
		for _, a := range token.Attr {
			if strings.HasPrefix(a.Key, "on") || a.Key == "href" && !inertTarget.MatchString(a.Val) {
				t.Fatalf("%s has %s", markup, token)
			}
		}
	}
}
