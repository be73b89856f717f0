//go:build long

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/glasslog/glasslog/internal/api"
	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/progress"
	"github.com/glasslog/glasslog/lessons"
)

func TestUnreadableProgressIsNotOverwritten(t *testing.T) {
	p := openSite(t, "serve/")
	p.inspect("serve")
	for stored, keptAt := range map[string]string{
		fmt.Sprintf(`{"glasslog_progress": %d}`, progress.Format+1): "glasslog.progress",
		`{"glasslog_progress": 1, "less`:                            "glasslog.progress.damaged",
	} {
		evaluate[bool](p, fmt.Sprintf(`localStorage.setItem("glasslog.progress", %q), true`, stored))
		p.open("lessons/lost-write/?step=write")
		p.wantCount("#progress-trouble", 1)
		if got := p.stored(keptAt); got != stored {
			t.Errorf("%s holds %q, want %q", keptAt, got, stored)
		}
	}
}

func TestTheAPIsDemoPage(t *testing.T) {
	listing, err := json.Marshal([]course.Listing{lessonCalled(t, "lost-write").Listing()})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(api.Handler(codec.All, lessons.Files, listing))
	t.Cleanup(server.Close)
	p := newPage(t, server.URL+"/")
	p.tryTheDemo()
	p.inspect("demo")
}

func TestLesson1ByClicking(t *testing.T) {
	p := openSite(t, "")
	p.click(`a[href="/lessons/offsets/"]`, "#choice-predict-shared-kept")
	p.next("create")
	p.click("#action-create-small", "#action-create-large", "#action-create-describe", "#action-create-configs")
	p.wantCount(".tile", 18)
	p.wantIn("#scrollback .output", "PartitionCount: 12", "retention.ms=604800000")

	p.next("explain-create")
	p.next("write")
	p.click("#action-write-first", "#action-write-second", "#action-write-list", "#action-write-dump")
	p.wantText(".tile.filled strong", "6\n8")
	p.wantText(`[data-partition="orders.created.v1-6"] .cell .caption`, "order-1001\norder-1001\norder-1001")
	p.wantText(`[data-partition="orders.created.v1-8"] .cell .caption`, "key1\nkey1\nkey1")

	p.next("explain-files")
	p.next("read")
	p.click("#action-read-once")
	p.wantCount(".goals .met", 1)
	p.click("#action-read-again")
	p.wantIn("#scrollback .output", "Partition:6|Offset:0|order-1001|created", "Partition:8|Offset:0|key1|hello")
	p.inspect("offsets")
	p.next("explain")
	p.wantIn("#reveal", "You were right")
	p.click("#tile-order-event-3")
	p.wantCount(`[data-partition="order-event-3"]`, 1)

	p.next("refuse")
	p.click("#action-refuse-duplicate", "#action-refuse-four-copies")
	p.wantIn("#why", "TOPIC_ALREADY_EXISTS", "INVALID_REPLICATION_FACTOR")
	p.next("compare")
	p.click("#compare-compare")
	p.wantText(`[data-figure="console.read"] td`, "4\n0")
	p.next("challenge")
	p.meetChallenge("offsets")
	p.next("end")
	p.click(`#onward[href="/lessons/ordering/"]`)
	p.await(`[data-step="predict"]`)
	p.click(".brand", `.chapter a[href="/lessons/lost-write/"]`)
	p.await(`[data-partition="orders-0"]`)
	p.wantCount(".tile", 0)
}

func TestSolutionsPlayAndLessonsEnd(t *testing.T) {
	p := openSite(t, "lessons/lost-write/?step=challenge")
	p.click("#check-challenge")
	for range len(lessonCalled(t, "lost-write").Step("challenge").Hints) + 1 {
		p.click("#hint-challenge")
	}
	p.inspect("solution")
	p.next("end")
	p.wantIn("#guide", "Pass the challenge")
	p.inspect("end")

	lesson := lessonCalled(t, "double-charges")
	repair := lesson.Incident.Cause(lesson.Seed).Repair
	p.open(fmt.Sprintf("lessons/%s/?seed=%d", lesson.ID, lesson.Seed))
	p.enterCommands("kafka-topics.sh --delete --topic payments") // the solution starts afresh
	for range len(repair.Hints) + 1 {
		p.click("#hint")
	}
	p.click("#play-solution", "#check-repair", "#suspect-"+repair.ID, "#diagnose")
	p.await("#stage #cluster")
	p.inspect("resolved")
}
