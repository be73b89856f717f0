package console_test

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
	"github.com/glasslog/glasslog/server/client"
)

// withoutEngine is the course of a binary from go install.
type withoutEngine struct{ course }

func (withoutEngine) Asset(string) string { return "" }

func TestARehearsalOpensAtOnceUnlessThereIsSomethingToSay(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.create("orders", 2, 1, map[string]string{"cleanup.policy": "compact"})
	link := r.get("rehearse?open=now").find("open")
	run, err := share.ReadFragment(strings.TrimPrefix(attribute(link, "href"), "/sandbox/#"))
	r.check(err)
	if attribute(link, "data-follow") != "true" || !strings.Contains(run.Script, "--topic=orders --replica-assignment 1,1 --config cleanup.policy=compact") {
		t.Errorf("the link has %v, and the script:\n%s", link.Attr, run.Script)
	}

	r.console.Course = withoutEngine{}
	r.get("rehearse?open=now").want(200, "main", "built without the course", "Download the script")
	r.console.Course = course{}

	r.check(r.admin.AlterSettings(t.Context(), client.TopicResource("orders"), map[string]string{"leader.replication.throttled.replicas": "0:1"}))
	if page := r.await("rehearse?open=now", "gaps", "leader.replication.throttled.replicas"); attribute(page.find("open"), "data-follow") != "false" {
		t.Error("the sandbox opens before its gaps have been read")
	}

	for range 4 { // names that do not compress
		var name strings.Builder
		for name.Len() < 30_000 {
			name.WriteString(rand.Text())
		}
		r.check(r.admin.SetGroupOffsets(t.Context(), name.String(), map[client.TopicPartition]int64{{Topic: "orders"}: 0}))
	}
	if page := r.await("rehearse?open=now", "obstacle", "does not fit a link"); page.find("open").Data != "" {
		t.Error("there is a link all the same")
	}
	run, err = share.ReadFile(r.send(http.MethodGet, "rehearse?download=script", nil).Body.String(), 0)
	r.check(err)
	lab := sim.New(sim.Options{Seed: run.Seed})
	_, err = lab.Run(run.Script + "lab expect topic.orders.partitions == 2")
	r.check(err)
}
