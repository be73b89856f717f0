//go:build planted

package swarm

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// planted are bugs from docs/hazards.md. Each replaces the one place where a file of
// internal/core has some text.
var planted = []struct{ name, file, right, wrong string }{
	{"truncate to the watermark", "replica/follower.go",
		"to := min(leader.EndOffset, r.log.EpochEnd(leader.Epoch).EndOffset)", "to := max(r.log.Start(), r.highWatermark-1)"},
	{"ignore an epoch that the leader lacks", "replica/cursor.go",
		"end.Epoch < position.LastEpoch || end.EndOffset < position.Offset", "end.EndOffset < position.Offset"},
	{"count a diverged follower's fetch", "replica/cursor.go",
		"c.verdict != nil {\n\t\tc.notify()", "c.verdict != nil {\n\t\tf.end = min(position.Offset, r.log.End())\n\t\tr.advance()\n\t\tc.notify()"},
	{"do not wait for a proposed member", "replica/leader.go",
		"return r.inISR(f.id) || p != nil && p.joining == f || r.keepingUp(f) && r.mayJoin(f) && !r.withholds(f)", "_ = p\n\treturn r.inISR(f.id)"},
	{"join on a stale watermark", "replica/isr.go", "f.end < max(r.highWatermark, l.start)", "f.end < r.highWatermark"},
	{"commit below the minimum ISR", "replica/leader.go", "if l == nil || r.BelowMinISR() {", "if l == nil {"},
	{"trust an unclean restart", "controller/brokers.go", "ch.fence(broker, event.UncleanRestart, true)", "ch.fence(broker, event.UncleanRestart, false)"},
	{"a leader shrinks its own ISR", "replica/isr.go",
		"r.propose(isr, nil)", "r.propose(isr, nil)\n\t\tshrunk := *r.state\n\t\tshrunk.ISR = isr\n\t\tr.state = &shrunk\n\t\tr.advance()"},
	{"confirm what waits when an epoch ends", "replica/leader.go", "write.Abandon(proto.NotLeaderOrFollower)", "write.finish(proto.Status{})"},
	{"remember only the last batch", "producers/check.go", "for _, stored := range e.batches {", "for _, stored := range e.batches[max(0, len(e.batches)-1):] {"},
	{"accept a gap in sequences", "producers/check.go", "sequence != record.NoSequence && sequence != due:", "sequence != record.NoSequence && sequence < due:"},
	{"do not verify a late write", "replica/verify.go", "if !status.Failed() && len(g.queue) > 0 && !g.queue[0].overtaken {",
		"if status = (proto.Status{}); len(g.queue) > 0 {"},
	{"send markers to half the partitions", "txn/markers.go",
		"if e.owed = len(e.state.Partitions); e.owed == 0 {\n\t\te.shard.complete(e.id)\n\t}\n\tfor _, tp := range e.state.Partitions {",
		"if e.owed = (len(e.state.Partitions) + 1) / 2; e.owed == 0 {\n\t\te.shard.complete(e.id)\n\t}\n\tfor _, tp := range e.state.Partitions[:e.owed] {"},
	{"miss an abort that began before the fetch", "log/aborted.go", "if a.First < q.until &&", "if a.First >= q.from && a.First < q.until &&"},
	{"release the LSO before the marker is committed", "producers/state.go", "return min(stable, waiting[0].first)", "return stable"},
	{"let an aborted value supersede", "log/sieve.go", "if batch.Control() || s.isAborted(batch) {", "if batch.Control() {"},
	{"purge while a replica is away", "replica/cleaner.go", "bound = min(bound, f.cleaned)", "_ = f"},
	{"do not sync a new segment's directory", "log/sync.go", "return st.fs.SyncDir(st.dir)", "return nil"},
	{"confirm before the sync", "replica/replica.go", "if r.owesSync() {\n\t\treturn r.log.Synced()", "if r.owesSync() {\n\t\treturn r.log.End()"},
	{"do not wait for pending offsets", "group/offsets.go", "stable && slot != nil && len(slot.pending) > 0", "false && stable && slot != nil"},
	{"load only to the watermark", "journal/journal.go",
		"record.Next(data); err == nil {", "record.Next(data); err == nil && batch.BaseOffset() < j.replica.HighWatermark() {"},
}

var firstViolation = regexp.MustCompile(`seed (\d+) breaks the rule (\w+):.*`)

// A violation must be the bug's doing, so its seed has to pass without it.
func TestPlantedBugsAreCaught(t *testing.T) {
	for _, bug := range planted {
		t.Run(bug.name, func(t *testing.T) {
			overlay := plant(t, bug.file, bug.right, bug.wrong)
			output, _ := exec.Command("go", "test", "-count=1", "-vet=off", "-timeout=1h", "-overlay", overlay, "-run", "TestSeeds", ".", "-seeds=2000", "-whole").CombinedOutput()
			found := firstViolation.FindStringSubmatch(string(output))
			if found == nil || found[2] == "script" {
				t.Fatalf("it was not caught:\n%.2000s", output)
			}
			t.Log(found[0])
			seed, _ := strconv.ParseUint(found[1], 10, 64)
			if report := Run(t.Context(), Options{First: seed, Count: 1, MaxViolations: 1, Whole: true}); len(report.Violations) > 0 {
				t.Errorf("seed %d fails without the bug too", seed)
			}
		})
	}
}

// plant writes a changed copy of a file, and returns an overlay that puts it in the file's place.
func plant(t *testing.T, file, right, wrong string) (overlay string) {
	path, err := filepath.Abs(filepath.Join("..", "core", file))
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(path)
	if n := strings.Count(string(source), right); err != nil || n != 1 {
		t.Fatalf("%s has %q %d times (%v)", file, right, n, err)
	}
	changed, overlay := filepath.Join(t.TempDir(), "changed.go"), filepath.Join(t.TempDir(), "overlay.json")
	replacements, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: changed}})
	for name, content := range map[string]string{changed: strings.Replace(string(source), right, wrong, 1), overlay: string(replacements)} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return overlay
}
