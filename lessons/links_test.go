package lessons_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/glasslog/glasslog/internal/site"
	"github.com/glasslog/glasslog/static"
)

func TestLinksLeadToPagesOfTheSite(t *testing.T) {
	pages, err := site.Handler(static.Files, all(t), "/")
	if err != nil {
		t.Fatal(err)
	}
	ownLink, links := regexp.MustCompile(`href=\\"\.\./\.\.(/[^\\#]*)`), 0
	for _, lesson := range all(t) {
		text, err := json.Marshal(lesson)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range ownLink.FindAllStringSubmatch(string(text), -1) {
			links++
			w := httptest.NewRecorder()
			if pages.ServeHTTP(w, httptest.NewRequest(http.MethodGet, link[1], nil)); w.Code != http.StatusOK {
				t.Errorf("%s links to %s, which gives %d", lesson.ID, link[1], w.Code)
			}
		}
	}
	if links == 0 {
		t.Error("no link was found")
	}
}
