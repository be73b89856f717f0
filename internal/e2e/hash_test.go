package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
)

// hashScript reaches what is most likely to differ between hosts: raft elections, the four codecs,
// which have assembly on some, recovery, and seeded choices.
const hashScript = `lab cluster --brokers 3 --controllers 3
kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --partitions 4
lab consume billing --topic orders --config auto.offset.reset=earliest
lab produce gzip --topic orders --rate 10 --size 300 --config compression.type=gzip --config linger.ms=500
lab produce snappy --topic orders --rate 10 --size 300 --config compression.type=snappy --config linger.ms=500
lab produce lz4 --topic orders --rate 10 --size 300 --config compression.type=lz4 --config linger.ms=500
lab produce zstd --topic orders --rate 10 --size 300 --config compression.type=zstd --config linger.ms=500
lab produce hasty --topic orders --rate 5 --key 订单 --config acks=1
lab delay 1 2 40ms
lab wait 2s
lab kill controller1
lab powercut 1
lab wait 15s
lab start 1
lab start controller1
lab wait 3s
lab kill controller2
lab isolate 3
lab wait 5s
lab start controller2
lab heal
lab wait 3s
lab kill controller3
lab wait 8s
kafka-topics.sh --bootstrap-server localhost:9092 --describe --topic orders
lab expect events.controller_elected >= 1
lab expect events.leader_elected >= 1
lab expect ledger.acked >= 500
lab expect client.billing.read >= 500
`

const hashSeed = 42

func nativeResult(t *testing.T, seed uint64) sim.Result {
	t.Helper()
	lab := sim.New(sim.Options{Seed: seed, Codecs: codec.All})
	if _, err := lab.Run(hashScript); err != nil {
		t.Fatal(err)
	}
	return lab.Result()
}

func TestOneHashOnEveryHost(t *testing.T) {
	native := nativeResult(t, hashSeed)
	if other := nativeResult(t, hashSeed+1); other.TraceHash == native.TraceHash {
		t.Fatalf("two seeds share the hash %s, so agreeing on it proves nothing", native.TraceHash)
	}
	t.Run("Chromium", func(t *testing.T) {
		if got := browserHash(t, hashSeed, hashScript); got != native.TraceHash {
			t.Errorf("got %s, and natively %s", got, native.TraceHash)
		}
	})
	t.Run("workerd", func(t *testing.T) {
		url := startWorker(t)
		checkWorkerRoutes(t, url) // first, so that the run also shows that refusals leave it well
		status, body := askWorker(t, http.MethodPost, fmt.Sprintf("%s/api/run?seed=%d", url, hashSeed), hashScript)
		var got sim.Result
		if err := json.Unmarshal([]byte(body), &got); err != nil || status != http.StatusOK || got != native {
			t.Errorf("got %d %s (%v)\nand natively %+v", status, body, err, native)
		}
		// The page must also start from the Worker's assets, under the headers that it sends.
		p := newPage(t, url+"/")
		p.open("sandbox/")
		p.run("printf 'served by %s' workerd")
		p.wantIn("#scrollback", "served by workerd")
		p.tryTheDemo()
	})
}

func checkWorkerRoutes(t *testing.T, url string) {
	for _, c := range []struct {
		method, path, body string
		status             int
		want               string
	}{
		{"GET", "/", "", 200, "glasslog"},
		{"GET", "/lessons/lost-write/", "", 200, "Can a confirmed write vanish?"},
		{"GET", "/api/lessons", "", 200, `"id":"lost-write"`},
		{"POST", "/api/lessons/lost-write/check", "lab wait 1s", 200, `"passed":false`},
		{"POST", "/api/lessons/nothing/check", "", 404, "no_such_lesson"},
		{"POST", "/api/lessons/lost-write/check", strings.Repeat("#", 70_000), 413, "script_too_large"},
		{"GET", "/api/run", "", 405, "method_not_allowed"},
		{"POST", "/api/run?seed=x", "", 400, "bad_seed"},
		{"POST", "/api/run", "\nlab dance", 400, `"line":2`},
		{"POST", "/api/run", strings.Repeat("#", 70_000), 413, "script_too_large"},
		{"POST", "/api/run", "lab produce p --topic t --rate 100 --size 100000\nlab wait 1m", 422, "limit_exceeded"},
	} {
		if status, body := askWorker(t, c.method, url+c.path, c.body); status != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%s %s: got %d %.300s, want %d with %s", c.method, c.path, status, body, c.status, c.want)
		}
	}
}
