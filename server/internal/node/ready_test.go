package node

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// probed is a cluster whose nodes a test starts one by one, each in a Group of its own.
type probed struct {
	t         *testing.T
	peers     map[int]string
	listeners map[int]net.Listener
	dirs      map[int]string
}

func newProbed(t *testing.T, controllers ...int) *probed {
	c := &probed{t: t, peers: map[int]string{}, listeners: map[int]net.Listener{}, dirs: map[int]string{}}
	for _, id := range controllers {
		c.listeners[id] = c.listen()
		c.peers[id] = c.listeners[id].Addr().String()
	}
	return c
}

func (c *probed) listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { listener.Close() })
	return listener
}

func (c *probed) start(id int, roles ...string) *Group {
	listener := c.listeners[id]
	if listener == nil {
		listener = c.listen()
	}
	if c.dirs[id] == "" {
		c.dirs[id] = c.t.TempDir()
	}
	g, err := StartOn(c.t.Context(), Options{
		DataDir: c.dirs[id], NodeID: id, Peers: c.peers, Roles: roles,
		Config: map[string]string{sessionSetting: "1000", "controller.quorum.election.timeout.ms": "300"},
	}, listener)
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { _ = g.Kill() }) // the test has seen to how it fared
	return g
}

// awaitPage waits for a path to give a status and a body that matches pattern.
func awaitPage(t *testing.T, g *Group, path string, status int, pattern string) {
	t.Helper()
	routes, poll := g.routes(nil), time.NewTicker(10*time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(90 * time.Second); ; <-poll.C {
		response := httptest.NewRecorder()
		routes.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
		if response.Code == status && regexp.MustCompile(pattern).Match(response.Body.Bytes()) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s gives %d, want %d with %s:\n%s", path, response.Code, status, pattern, response.Body)
		}
	}
}

func awaitReady(t *testing.T, g *Group) {
	t.Helper()
	awaitPage(t, g, "/readyz", http.StatusOK, `^ready\n$`)
}

func awaitUnready(t *testing.T, g *Group, cause string) {
	t.Helper()
	awaitPage(t, g, "/readyz", http.StatusServiceUnavailable, cause)
}

func awaitGauge(t *testing.T, g *Group, pattern string, value int) {
	t.Helper()
	awaitPage(t, g, "/metrics", http.StatusOK, fmt.Sprintf(`(?m)^glasslog_%s.* %d$`, pattern, value))
}

func createTopicOn(t *testing.T, g *Group, topic proto.NewTopic) {
	t.Helper()
	call := &localCall{request: &proto.CreateTopicsRequest{Topics: []proto.NewTopic{topic}}}
	if err := g.brokers[0].loop.Await(func(_ host.Env, finish func()) {
		call.finish = finish
		g.brokers[0].Handle(call)
	}); err != nil || call.response.Outcome().Failed() || call.response.(*proto.CreateTopicsResponse).Topics[0].Failed() {
		t.Fatal(err, call.response)
	}
}

// holdLoop makes a machine's loop stand still until release is called.
func holdLoop(t *testing.T, m *machine) (release func()) {
	held, released := make(chan struct{}), make(chan struct{})
	m.loop.Post(func() {
		close(held)
		<-released
	})
	<-held
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return release
}

// holdDisk keeps a machine's logs from being opened or closed until release is called.
func holdDisk(t *testing.T, m *machine) (release func()) {
	released := make(chan struct{})
	if err := m.loop.Await(func(env host.Env, finish func()) {
		for range 64 { // more than there are workers
			env.Go(host.JobMaintain, func() error { <-released; return nil }, func(error) {})
			env.Go(host.JobSync, func() error { <-released; return nil }, func(error) {})
		}
		finish()
	}); err != nil {
		t.Fatal(err)
	}
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return release
}

func TestReadyzWhileStoppingRecoveringAndCutOff(t *testing.T) {
	t.Parallel()
	c := newProbed(t, 9)
	controller, broker := c.start(9, "controller"), c.start(1, "broker")
	awaitReady(t, broker)
	awaitPage(t, broker, "/readyz?verbose", http.StatusOK, `^ready\nnode 1: the disk `)
	createTopicOn(t, broker, proto.NewTopic{Name: "t", Partitions: new(int32(5))})
	awaitGauge(t, broker, `logs.*"open"`, 5)

	release := holdDisk(t, broker.brokers[0])
	broker.stop()
	awaitUnready(t, broker, "shutting down")
	release()
	if err := broker.Close(); err != nil {
		t.Fatal(err)
	}
	awaitGauge(t, controller, "offline_partitions", 5)

	resume := holdLoop(t, controller.controllers[0])
	broker = c.start(1, "broker")
	awaitUnready(t, broker, "broker 1 is not ready: no controller has accepted it yet")
	release = holdDisk(t, broker.brokers[0])
	resume()
	awaitUnready(t, broker, "recovering its logs, and has opened 0 of 5")
	awaitGauge(t, broker, `logs.*"opening"`, 5)
	awaitGauge(t, broker, "ready", 0)
	awaitGauge(t, controller, `brokers.*"fenced"`, 1)
	release()
	awaitReady(t, broker)
	awaitGauge(t, controller, "offline_partitions", 0)

	resume = holdLoop(t, controller.controllers[0])
	awaitUnready(t, broker, "lost touch with the active controller")
	resume()
	awaitReady(t, broker)
}

func TestReadyzAndMetricsAsNodesFail(t *testing.T) {
	t.Parallel()
	c := newProbed(t, 1, 2, 3)
	first, second := c.start(1), c.start(2)
	awaitUnready(t, first, "controller 1 is not ready: it has not joined a quorum yet")
	third := c.start(3)
	for _, g := range []*Group{first, second, third} {
		awaitReady(t, g)
	}
	awaitPage(t, first, "/metrics", http.StatusOK, `glasslog_ready\S+ 1`)
	createTopicOn(t, first, proto.NewTopic{Name: "pair", Assignment: [][]proto.NodeID{{1, 3}}, Configs: []proto.ConfigValue{{Name: "min.insync.replicas", Value: "2"}}})
	createTopicOn(t, first, proto.NewTopic{Name: "all", Assignment: [][]proto.NodeID{{1, 2, 3}}})
	awaitGauge(t, first, "under_replicated_partitions", 0)

	if err := third.Kill(); err != nil {
		t.Fatal(err)
	}
	awaitGauge(t, first, "under_replicated_partitions", 2)
	awaitGauge(t, first, "under_min_isr_partitions", 1)
	awaitReady(t, first)

	if err := second.Kill(); err != nil {
		t.Fatal(err)
	}
	awaitUnready(t, first, "the quorum has no leader, and needs 2 of its 3")
	awaitGauge(t, first, "controller_active", 0)
	awaitGauge(t, first, "ready", 0)
}

func TestStuckLoopIsUnreadyAndCanStillBeScraped(t *testing.T) {
	t.Parallel()
	g := newProbed(t, 1).start(1)
	awaitReady(t, g)
	holdLoop(t, g.brokers[0])
	var both sync.WaitGroup
	both.Go(func() {
		response := httptest.NewRecorder()
		g.metrics().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
		if text := response.Body.String(); !strings.Contains(text, `glasslog_ready{node_id="1"} 0`) || strings.Contains(text, "glasslog_logs") {
			t.Errorf("got:\n%s", text)
		}
	})
	awaitUnready(t, g, "broker 1 did not answer in time")
	both.Wait()
}
