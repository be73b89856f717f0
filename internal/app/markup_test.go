//go:build !js

package app

import (
	"bytes"
	"net/url"
	"strings"
	"testing"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

func markupOf(ui app.UI) string {
	var out bytes.Buffer
	WriteMarkup(&out, ui)
	return out.String()
}

// survives reports whether a parser finds the text again, as one attribute and one text node.
func survives(write func(app.UI) string, text string) bool {
	document, err := html.Parse(strings.NewReader(write(app.Pre().Title("x" + text + "x").Body(app.Text(text + "x")))))
	if err != nil {
		return false
	}
	pre := document.LastChild.LastChild.FirstChild
	return len(pre.Attr) == 1 && pre.Attr[0].Val == "x"+text+"x" && pre.FirstChild == pre.LastChild && pre.FirstChild.Data == text+"x" && pre.NextSibling == nil
}

func TestAnyTextSurvivesAsTextAndAsAnAttribute(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`"`, `'`, `\`, "<b>", "</pre>", "&amp;", "<!--", " ", "\n", "订单", "=", "%d"})
	rapid.Check(t, func(t *rapid.T) {
		if text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""); !survives(markupOf, text) {
			t.Fatalf("%q does not", text)
		}
	})
	if survives(app.HTMLString, `"><b>`) {
		t.Error("go-app's own writer now escapes attributes, or the check cannot fail")
	}
	if got, want := markupOf(app.P().Hidden(false).Aria("hidden", false).Body(app.Input().Required(true), app.B())),
		`<p aria-hidden="false"><input required="true"><b></b></p>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARealStageKeepsItsSetUpInAQueryAndOffersNoFault(t *testing.T) {
	log := view.Partition{TopicPartition: proto.TopicPartition{Topic: "a-1"}, Leader: 1, ISR: []proto.NodeID{1}, HighWatermark: 1000,
		Replicas: []view.Replica{{Broker: 1, End: 1000}, {Broker: 2, Unknown: true}}}
	picture := RealPicture{Cluster: view.Cluster{
		Processes: []view.Process{{Name: "1", Role: view.Broker, State: view.Running}, {Name: "2", Role: view.Broker, State: view.Unreachable}},
		Topics:    []view.Topic{{Name: "a-1", Partitions: []view.Partition{log}}},
	}}
	var stage *RealStage
	query := url.Values{}
	press := func(verb, object string) string {
		query.Set("do", verb)
		query.Set("on", object)
		query.Set("in", "a-1-0")
		query = NewRealStage(words.English, picture, 800, query).Query()
		stage = NewRealStage(words.English, picture, 800, query)
		return markupOf(stage.Stage())
	}
	press("key", "Home")
	drawn := press("move", pageOn)
	if p := stage.Open()[0]; p.From != 10 || p.Until != 21 {
		t.Errorf("the second page has offsets %d up to %d, by %v", p.From, p.Until, query)
	}
	wantAllIn(t, drawn, "no answer", "its offsets are not known")
	if drawn += press("switch", "table") + press("aim", "1"); strings.Contains(drawn, `"aim"`) || strings.Contains(drawn, "lab ") {
		t.Errorf("a fault is on offer: %s", drawn)
	}
	if got, want := query.Encode(), "lens=a-1-0+10+0&show=table"; got != want {
		t.Errorf("the query is %s, want %s", got, want)
	}
}
