package broker_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/controller"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/world"
)

// A lab keeps its controllers on disks of their own. A real node has one directory for both roles.
func TestHazardDiskFullSparesAControllerOnTheSameDisk(t *testing.T) {
	w := world.New(1, func(string, event.Event) {})
	until := func(done func() bool) {
		for !done() {
			w.Step()
		}
	}
	machine, peers := w.AddNode("1", "broker:1"), []proto.Node{{ID: 1, Address: "controller:1"}}
	machine.Disk().SetCapacity(50_000)
	b, c, user := machine.Start(), w.AddNode("controller", peers[0].Address).Start(), w.AddClient("user").Start()
	b.OnHalt = func(cause error) { t.Fatal(cause) }
	c.OnHalt = b.OnHalt
	dir, err := datadir.Open(machine.Disk().Mount(), 1, b.Rand())
	if err != nil {
		t.Fatal(err)
	}
	static := config.Values{"durability": "safe"}
	var node *broker.Broker
	c.Do(func() { c.Handler = controller.Start(c, controller.Options{Dir: dir, Peers: peers, Static: static}) })
	b.Do(func() {
		node = broker.Start(b, broker.Options{Dir: dir, Address: "broker:1", Controllers: peers, Static: static})
		b.Handler = node
	})
	until(node.Ready)
	link := host.NewLink(user, "broker:1")
	ask := func(request proto.Request) (response proto.Response) {
		user.Do(func() {
			link.Call(request, time.Minute, func(r proto.Response, err error) {
				if response = r; err != nil || r.Outcome().Failed() {
					t.Fatal(r, err)
				}
			})
		})
		until(func() bool { return response != nil })
		return response
	}
	create := func(name string) { ask(&proto.CreateTopicsRequest{Topics: []proto.NewTopic{{Name: name}}}) }
	write := func() proto.Status {
		return ask(writeOf(proto.AcksAll, batchAt(t, 1))).(*proto.ProduceResponse).Partitions[0].Status
	}

	create("t")
	status := write()
	for !status.Failed() {
		status = write()
	}
	if status.Code != proto.KafkaStorageError {
		t.Fatal(status)
	}
	for i := range 3 {
		create(fmt.Sprint("more", i))
	}
	ask(&proto.DeleteTopicsRequest{Topics: []string{"t"}})
	if create("t"); write().Code != proto.NoError {
		t.Error("writes did not resume")
	}
}
