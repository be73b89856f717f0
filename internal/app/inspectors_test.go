package app

import (
	"bytes"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
	"pgregory.net/rapid"

	"github.com/glasslog/glasslog/internal/app/cause"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

func witnessedLab(t *testing.T, script string) *sim.Lab {
	t.Helper()
	lab := sim.New(sim.Options{Seed: 1, Codecs: codec.All, Witness: true})
	if _, err := lab.Run(script); err != nil {
		t.Fatal(err)
	}
	return lab
}

var (
	anyTag       = regexp.MustCompile(`<[^>]*>`)
	plainEnglish = teller{l: words.English, clock: words.Clock, setting: func(name string) app.UI { return app.Text("[" + name + "]") }}
)

func textIn(ui app.UI) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(app.HTMLString(ui), " "))), " ")
}

func wantAllIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %s", part, text)
		}
	}
}

// A server's events would come the same way.
func TestTheWhyListNeedsOnlyEvents(t *testing.T) {
	orders := proto.TopicPartition{Topic: "orders"}
	var list whyList
	list.update(cause.Log{First: 70, Events: []event.Entry{
		{AtMs: 1000, Event: event.BrokerFenced{Broker: 1, Cause: event.SessionExpired, SessionTimeoutMs: 9000}},
		{AtMs: 1000, Event: event.LeaderElected{Partition: orders, Leader: 2, Previous: 1, Rule: event.FromISR, Cause: event.SessionExpired}},
	}}, nil)
	if text := textIn(list.draw(plainEnglish)); strings.Count(text, "Why?") != 1 || strings.Count(text, "[broker.session.timeout.ms]") != 1 {
		t.Errorf("only the election has a cause to ask for: %s", text)
	}
	list.act("unfold", "e71")
	wantAllIn(t, textIn(list.draw(plainEnglish)), "What led to it 1.00 s The controller fenced broker 1")
}

func TestAFailoverTakesFewLinesAndHidesNothingForGood(t *testing.T) {
	lab := witnessedLab(t, `kafka-topics.sh --create --topic t --partitions 12
		lab consume c --topic t --group g; lab produce p --topic t --rate 20 --key-count 50; lab wait 5s
		lab kill 1; lab wait 15s; lab start 1; lab wait 5s`)
	var log cause.Log
	log.First, log.Events = lab.History()
	lines, hidden := digest(log, nil, false)
	shown := 0
	var kinds []string
	for _, line := range lines {
		shown, kinds = shown+1+len(line.alike), append(kinds, line.Event.Kind())
	}
	if len(log.Events) < 200 || len(lines) > 25 || shown+hidden != len(log.Events) {
		t.Errorf("%d events make %d lines with %d, and %d are routine: %v", len(log.Events), len(lines), shown, hidden, kinds)
	}
	wantAllIn(t, strings.Join(kinds, " "), "fault_injected", "broker_fenced isr_changed", "leader_elected", "broker_unfenced")
	all, _ := digest(log, nil, true)
	shown = 0
	for _, line := range all {
		shown += 1 + len(line.alike)
	}
	if shown != len(log.Events) {
		t.Errorf("asked for all %d events, it has %d", len(log.Events), shown)
	}
}

func TestAFaultEndsABurst(t *testing.T) {
	retry := event.Entry{Source: "p", Event: event.BatchRetried{}}
	kill := event.Entry{Source: "lab", Event: event.FaultInjected{}}
	later := event.Entry{AtMs: 9000, Event: retry.Event}
	lines, _ := digest(cause.Log{Events: []event.Entry{retry, retry, retry, kill, kill, kill, kill, retry, retry, later}}, nil, false)
	var sizes []int
	for _, line := range lines {
		sizes = append(sizes, 1+len(line.alike))
	}
	if want := []int{3, 1, 1, 1, 1, 2, 1}; !slices.Equal(sizes, want) {
		t.Errorf("the lines have %v events, want %v", sizes, want)
	}
}

func TestThePastKnowsNothingOfLaterFindings(t *testing.T) {
	all := []view.Finding{
		{Serial: 1, Fate: view.Skipped, AtMs: 10, UntilMs: 10, Count: 2},
		{Serial: 2, Fate: view.Skipped, AtMs: 20, UntilMs: 90, Count: 7, Amended: true},
		{Serial: 3, Fate: view.Skipped, AtMs: 95, UntilMs: 95, Count: 1, After: 4},
		{Serial: 4, Fate: view.Lost, AtMs: 99, UntilMs: 99, Count: 1, After: 5},
	}
	if got := findingsAt(all, 9, 50); len(got) != 2 || got[0].Count != 2 || got[1].Count != 0 {
		t.Errorf("at 50 ms: %+v", got)
	}
	if got := findingsAt(all, 4, 99); len(got) != 3 || got[1].Count != 7 {
		t.Errorf("before the fifth event: %+v", got)
	}
	for _, c := range []struct {
		fate   view.Fate
		nowMs  int64
		serial int
	}{{view.Skipped, 50, 1}, {view.Skipped, 95, 3}, {view.Lost, 98, 4}, {view.Repeated, 99, 0}} {
		if got, ok := bestFinding(all, c.fate, c.nowMs); got.Serial != c.serial || ok != (c.serial > 0) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

// A wording that misspells a setting would lose its link without a sound.
func TestEverySettingInAWordingIsLinked(t *testing.T) {
	unlinked := regexp.MustCompile(`(^|[^\[\w.])[a-z]+(\.[a-z]+)+`)
	events := slices.Concat(event.All, []event.Event{
		event.BrokerFenced{Cause: event.SessionExpired}, event.LeaderElected{Rule: event.AnyReplica}, event.LeaderElected{Rule: event.FromELR},
		event.LeaderElected{Rule: event.Preferred, Cause: event.PeriodicCheck}, event.BatchRetried{MayBeStored: true},
		event.MemberRemoved{Cause: event.RemovalSession}, event.MemberRemoved{Cause: event.RemovalNoJoin}, event.GenerationFormed{Members: 1},
		event.DeliveryFailed{Cause: event.DeliveryExpired}, event.DeliveryFailed{Cause: event.DeliveryBlocked}, event.OffsetsRemoved{Expired: true},
		event.SegmentsExpired{ByAge: true}, event.CommitFailed{Automatic: true}, view.Step{Act: view.Erased}, view.Step{Act: view.Handed, Times: 2},
	})
	links := 0
	for _, e := range events {
		for _, l := range []words.Language{words.English, words.Chinese} {
			said, _ := l.Event(event.Entry{Event: e})
			text := textIn(app.P().Body(plainEnglish.linked(said)...))
			if links += strings.Count(text, "["); unlinked.MatchString(text) {
				t.Errorf("%s: %s", e.Kind(), text)
			}
		}
	}
	if links < 40 {
		t.Errorf("only %d links", links)
	}
}

func TestTheLedgerShowsARareFigureOnceItCounts(t *testing.T) {
	w := workbench{Language: words.English}
	if got, want := textIn(w.ledger()), "Sent 0 Confirmed 0 Pending 0 Processed 0 Duplicated 0 Lost 0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	w.picture.Cluster.Ledger = view.Ledger{Unknown: 1, Reordered: 2, Repeated: 3, Skipped: 4, Lost: 5}
	wantAllIn(t, textIn(w.ledger()), "Unknown 1", "Reordered 2", "Repeated Why? 3", "Skipped Why? 4", "Duplicated 0", "Lost Why? 5")
}

func TestAStorySaysWhatItCannotTell(t *testing.T) {
	lab := witnessedLab(t, "kafka-topics.sh --create --topic t; lab produce p --topic t --count 1 --txn --abort; lab wait 1s")
	tell := func(ref view.RecordRef) string {
		ref.Topic = "t"
		return textIn(drawStory(plainEnglish, lab.Story(ref), cause.Log{}, nil))
	}
	wantAllIn(t, tell(view.RecordRef{}), `key null, value "p-1"`, plainEnglish.l.Say(words.RecordAborted), "only in the page cache", "gave it to its producer")
	wantAllIn(t, tell(view.RecordRef{Offset: 1}), "Record at offset 1 of t-0", plainEnglish.l.Say(words.AbortMarker), "has no history here")
	wantAllIn(t, tell(view.RecordRef{Offset: 9, ID: "q-1"}), "No broker's disk has it")
}

func TestTheRecordBrowserTurnsPagesAndRefusesABadOffset(t *testing.T) {
	lab := witnessedLab(t, "kafka-topics.sh --create --topic t --partitions 2; lab produce p --topic t --partition 1 --count 60; lab wait 1s")
	var b recordBrowser
	show := func() string {
		_, p := b.aim(lab.View(view.Window{}).Topics, proto.TopicPartition{})
		b.page.value = lab.Records(b.ask(p.TopicPartition))
		return textIn(b.table(words.English, p))
	}
	wantAllIn(t, show(), "Offsets 35 to 59")
	for _, step := range [][3]string{
		{"", "earlier", "Offsets 10 to 34"}, {"", "earlier", "Offsets 0 to 9"}, {"", "later", "Offsets 10 to 34"},
		{"offset", "-1", `"-1" is not. Offsets 10 to 34`}, {"offset", " 58\r", "Offsets 58 to 59"}, {"offset", "60", "No record here"},
		{"offset", "", "Offsets 35 to 59"}, {"filter", " P-7 ", `6 null "p-7"`}, {"filter", "x", "No record at offsets 0 to 59"},
		{"partition", "0", "holds no records"}, {"topic", "gone", "No record at offsets 0 to 59"},
	} {
		if step[0] == "" {
			b.turn(step[1])
		} else {
			b.change(step[0], step[1])
		}
		wantAllIn(t, show(), step[2])
	}
	if got, want := b.rowNamed("7 2 "), (view.RecordRef{TopicPartition: b.query.TopicPartition, Offset: 7, Epoch: 2}); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

// Each directory's pages, one after another, are what its command prints of the bytes that download.
func TestTheFileBrowserAgreesWithDumpLog(t *testing.T) {
	lab := witnessedLab(t, `lab cluster --brokers 1 --config offsets.topic.num.partitions=1 --config transaction.state.log.num.partitions=1 `+
		`--config offsets.topic.replication.factor=1 --config transaction.state.log.replication.factor=1
		lab produce p --topic t --count 200 --rate 100 --txn --txn-size 50
		lab consume c --topic t --group g --config auto.offset.reset=earliest; lab wait 12s`)
	for dir, want := range map[string]string{"t-0": "payload: p-200", "__consumer_offsets-0": `"g"`, "__transaction_state-0": `"p"`} {
		b := fileBrowser{place: filePlace{broker: 9, dir: dir}}
		var pages []string
		for v := viewFile(lab, b.place); ; v = viewFile(lab, b.place) {
			if pages, b.seen.value = append(pages, v.text), v; v.next == v.size {
				break
			}
			b.turn("later")
		}
		v, shown := b.seen.value, strings.Join(pages, "")
		_, command, _ := strings.Cut(textIn(v.draw(words.English)), "In the terminal: ")
		command, _, _ = strings.Cut(command, " baseOffset")
		if printed, err := lab.Run(command); err != nil || !strings.HasSuffix(printed, "offset: 0\n"+shown) || !strings.Contains(shown, want) {
			t.Errorf("%s: %v\nprints %s\nand the pages are %s", command, err, printed, shown)
		}
		data, err := fileBytes(lab, v)
		if printed, _ := lab.Run("cat " + v.root + "/" + v.path()); err != nil || !bytes.Equal(data, []byte(printed)) {
			t.Errorf("%s downloads as %d bytes, and has %d: %v", v.path(), len(data), len(printed), err)
		}
		if b.turn("earlier"); dir == "t-0" && viewFile(lab, b.place).text != pages[len(pages)-2] {
			t.Error("the earlier page differs from when it was passed")
		}
	}
}

func TestTheFileBrowserShowsWhatIsOdd(t *testing.T) {
	lab := witnessedLab(t, `lab produce p --topic t --count 1 --size 500KB; lab wait 1s; lab wipe 2`)
	wantAllIn(t, textIn(viewFile(lab, filePlace{}).draw(words.English)), "too large to show whole")
	wantAllIn(t, textIn(viewFile(lab, filePlace{broker: 2, dir: "t-0"}).draw(words.English)), "no file here")
	wantAllIn(t, textIn(viewFile(lab, filePlace{dir: "."}).draw(words.English)), "Only segments")
	if v := viewFile(lab, filePlace{}); len(v.text) > dumpMost {
		t.Errorf("a page has %d bytes", len(v.text))
	}
}

func TestStretchesCoverTheRunAndKeepItsPeaks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples := []view.Sample{{}}
		for i, lag := range rapid.SliceOfN(rapid.Int64Range(0, 1000), 1, 240).Draw(t, "lags") {
			samples = append(samples, view.Sample{AtMs: 100 * int64(i+1), Lag: lag})
		}
		present := view.Sample{AtMs: samples[len(samples)-1].AtMs + rapid.Int64Range(0, 100).Draw(t, "tail")}
		until := rapid.Int64Range(100, present.AtMs).Draw(t, "until")
		var reached, peak, wantReached, wantPeak int64
		all := stretches(append(samples, present), until)
		for _, s := range all {
			if s.from.AtMs != reached || s.to.AtMs < reached+100 {
				t.Fatalf("after %d ms comes %+v", reached, s)
			}
			reached, peak = s.to.AtMs, max(peak, s.to.Lag)
		}
		for _, s := range append(samples, present) {
			if s.AtMs <= until {
				wantReached, wantPeak = s.AtMs, max(wantPeak, s.Lag)
			}
		}
		if len(all) > mostStretches || reached != wantReached || peak != wantPeak {
			t.Fatalf("%d stretches reach %d ms with a peak of %d, want %d and %d", len(all), reached, peak, wantReached, wantPeak)
		}
	})
}

func TestChartsAndTheirTablesGiveTheRunsFigures(t *testing.T) {
	lab := witnessedLab(t, "kafka-topics.sh --create --topic t; lab produce p --topic t --rate 100 --count 1000; lab delay p 1 30ms; lab delay p 2 30ms; lab delay p 3 30ms; lab wait 20s")
	all := stretches(lab.Samples(), math.MaxInt64)
	rate, latency := charts[0].series[1].value(all[10]), charts[1].series[0].value(all[10])
	if rate < 95 || rate > 105 || latency < 30 || latency > 60 || !math.IsNaN(charts[1].series[0].value(all[len(all)-1])) {
		t.Errorf("at 100 records a second over a 30 ms link: %v a second, in %v ms", rate, latency)
	}
	wantAllIn(t, textIn(drawCharts(words.English, all, false)), "A model", "Sent (last 0, peak 100)")
	wantAllIn(t, textIn(drawCharts(words.English, all, true)), words.Clock(all[10].to.AtMs)+" 100 "+chartFigure(rate)+" 0")
	wantAllIn(t, textIn(drawCharts(words.English, stretches(lab.Samples(), 0), false)), "once time has passed")
}
