package controller

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/world"
)

// rig runs real controllers. The test plays the brokers, one request at a time.
type rig struct {
	t           testing.TB
	world       *world.World
	static      config.Values
	peers       []proto.Node
	machines    []*world.Machine
	controllers []*Controller
	client      *world.Process
	brokers     map[proto.NodeID]*puppet
	events      []event.Event
}

// puppet is what a broker would remember. While alive it heartbeats whenever the rig waits.
type puppet struct {
	registration proto.RegisterBrokerRequest
	epoch        proto.BrokerEpoch
	alive        bool
	// answer serves ReplicaLogs.
	answer func(proto.PartitionID) (proto.BrokerEpoch, proto.ReplicaLog)
}

func (p *puppet) Handle(call host.Call) {
	response := &proto.ReplicaLogsResponse{}
	for _, id := range call.Request().(*proto.ReplicaLogsRequest).Partitions {
		epoch, log := p.answer(id)
		log.PartitionID = id
		response.BrokerEpoch, response.Partitions = epoch, append(response.Partitions, log)
	}
	call.Reply(response)
}

// settingsOf reads "name=value name=value".
func settingsOf(text string) (list []proto.ConfigValue) {
	for field := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(field, "=")
		list = append(list, proto.ConfigValue{Name: name, Value: value})
	}
	return list
}

func newRig(t testing.TB, seed uint64, controllers, brokers int, static string) *rig {
	r := &rig{t: t, brokers: map[proto.NodeID]*puppet{}, controllers: make([]*Controller, controllers)}
	r.configure(static)
	r.world = world.New(seed, func(_ string, e event.Event) { r.events = append(r.events, e) })
	r.client = r.world.AddClient("client").Start()
	for i := range controllers {
		address := fmt.Sprintf("controller%d:1", i)
		r.peers = append(r.peers, proto.Node{ID: proto.NodeID(100 + i), Address: address})
		r.machines = append(r.machines, r.world.AddNode(address, address))
	}
	for i := range controllers {
		r.startController(i)
	}
	r.awaitActive()
	for id := range proto.NodeID(brokers) {
		r.addBroker(id + 1)
		r.start(id+1, false)
	}
	return r
}

func (r *rig) configure(static string) {
	var err error
	if r.static, err = config.Check(config.StaticScope, config.ValuesOf(settingsOf(static))); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) startController(i int) {
	p := r.machines[i].Start()
	dir, err := datadir.Open(r.machines[i].Disk().Mount(), r.peers[i].ID, p.Rand())
	if err != nil {
		r.t.Fatal(err)
	}
	p.OnHalt = func(cause error) { r.t.Fatalf("controller %d halted: %v", i, cause) }
	p.Do(func() { r.controllers[i] = Start(p, Options{Dir: dir, Peers: r.peers, Static: r.static}) })
	p.Handler = r.controllers[i]
}

func (r *rig) restartController(static string) {
	r.configure(static)
	r.machines[0].PowerCut(true)
	r.startController(0)
	r.awaitActive()
}

func (r *rig) addBroker(id proto.NodeID) {
	address := fmt.Sprintf("broker%d:1", id)
	p := &puppet{registration: proto.RegisterBrokerRequest{Node: proto.Node{ID: id, Address: address}, DirectoryID: r.uuid()}}
	r.brokers[id], r.world.AddNode(address, address).Start().Handler = p, p
	r.holds(id, 0, 0)
}

// holds has a broker report, truthfully otherwise, that each of its logs ends so.
func (r *rig) holds(id proto.NodeID, last record.Epoch, end record.Offset) {
	r.brokers[id].answer = func(p proto.PartitionID) (proto.BrokerEpoch, proto.ReplicaLog) {
		epoch := r.image().TopicByID(p.TopicID).Partition(p.Partition).LeaderEpoch
		return r.brokers[id].epoch, proto.ReplicaLog{LeaderEpoch: epoch, LastEpoch: last, EndOffset: end}
	}
}

func (r *rig) uuid() proto.UUID { return proto.NewUUID(r.client.Rand()) }

// run steps until done holds or d has passed, and reports which.
func (r *rig) run(d time.Duration, done func() bool) bool {
	end := r.world.Now().Add(d)
	for !done() {
		if next, ok := r.world.Next(); !ok || next > end {
			r.world.AdvanceTo(end)
			return false
		}
		r.world.Step()
	}
	return true
}

func (r *rig) idle(d time.Duration) { r.run(d, func() bool { return false }) }

func (r *rig) wait(d time.Duration) {
	for ; d > 0; d -= time.Second {
		for id := range proto.NodeID(len(r.brokers)) {
			if r.brokers[id+1].alive {
				r.heartbeat(id+1, false)
			}
		}
		r.idle(min(d, time.Second))
	}
}

// active returns the index of a controller that thinks it is active, or -1.
func (r *rig) active() int {
	for i, c := range r.controllers {
		if r.machines[i].Process() != nil && c.Active() {
			return i
		}
	}
	return -1
}

func (r *rig) awaitActive() {
	if !r.run(time.Minute, func() bool { return r.active() >= 0 }) {
		r.t.Fatal("no controller became active")
	}
}

func (r *rig) image() *metadata.Image { return r.controllers[r.active()].Image() }

// send starts a request. The place it returns is nil until the response has come.
func (r *rig) send(to int, request proto.Request) *proto.Response {
	response := new(proto.Response)
	r.client.Do(func() {
		link := host.NewLink(r.client, r.peers[to].Address)
		link.Call(request, time.Hour, func(got proto.Response, err error) {
			if *response = got; err != nil {
				*response = proto.Refuse(request, proto.StatusOf(err, proto.NetworkException))
			}
			link.Close()
		})
	})
	return response
}

func await[R proto.Response](r *rig, response *proto.Response) R {
	r.t.Helper()
	if !r.run(time.Minute, func() bool { return *response != nil }) {
		r.t.Fatal("no response")
	}
	return (*response).(R)
}

func ask[R proto.Response](r *rig, request proto.Request) R {
	r.t.Helper()
	return await[R](r, r.send(r.active(), request))
}

func (r *rig) want(status proto.Status, code proto.ErrorCode) {
	r.t.Helper()
	if status.Code != code {
		r.t.Fatalf("got %s (%s), want %s", status.Code, status.Message, code)
	}
}

func (r *rig) register(id proto.NodeID, clean bool) {
	r.t.Helper()
	p := r.brokers[id]
	p.registration.Incarnation, p.registration.PreviousEpoch = r.uuid(), proto.NoBrokerEpoch
	if clean {
		p.registration.PreviousEpoch = p.epoch
	}
	response := ask[*proto.RegisterBrokerResponse](r, new(p.registration))
	r.want(response.Status, proto.NoError)
	p.epoch, p.alive = response.Epoch, false
}

func (r *rig) start(id proto.NodeID, clean bool) {
	r.register(id, clean)
	r.brokers[id].alive = true
	r.heartbeat(id, false)
}

func (r *rig) heartbeat(id proto.NodeID, leaving bool) *proto.BrokerHeartbeatResponse {
	r.t.Helper()
	response := ask[*proto.BrokerHeartbeatResponse](r,
		&proto.BrokerHeartbeatRequest{Broker: id, Epoch: r.brokers[id].epoch, Ready: true, ShuttingDown: leaving})
	r.want(response.Status, proto.NoError)
	return response
}

func (r *rig) stop(id proto.NodeID) {
	r.brokers[id].alive = false
	if response := r.heartbeat(id, true); !response.MayStop || !response.Fenced {
		r.t.Fatalf("broker %d may not stop: %+v", id, response)
	}
}

func (r *rig) forward(request proto.ForwardRequest) *proto.ForwardResponse {
	r.t.Helper()
	response := ask[*proto.ForwardResponse](r, &request)
	r.want(response.Status, proto.NoError)
	return response
}

func creation(topics ...proto.NewTopic) proto.ForwardRequest {
	return proto.ForwardRequest{CreateTopics: &proto.CreateTopicsRequest{Topics: topics}}
}

func (r *rig) create(topic proto.NewTopic) proto.TopicResult {
	return r.forward(creation(topic)).CreateTopics.Topics[0]
}

func (r *rig) alter(changes proto.ConfigChanges) proto.Status {
	request := &proto.AlterConfigsRequest{Resources: []proto.ConfigChanges{changes}}
	return r.forward(proto.ForwardRequest{AlterConfigs: request}).AlterConfigs.Resources[0].Status
}

// partition is the one that most tests are about.
func (r *rig) partition() *metadata.Partition { return r.image().Topic("t").Partitions[0] }

// proposal is what the leader would send to get isr.
func (r *rig) proposal(isr ...proto.NodeID) *proto.AlterPartitionRequest {
	p := r.partition()
	proposal := proto.ISRProposal{PartitionID: p.PartitionID, LeaderEpoch: p.LeaderEpoch, PartitionEpoch: p.Epoch}
	for _, id := range isr {
		proposal.ISR = append(proposal.ISR, proto.ISRMember{Broker: id, Epoch: r.brokers[id].epoch})
	}
	return &proto.AlterPartitionRequest{Broker: p.Leader, Epoch: r.brokers[p.Leader].epoch, Partitions: []proto.ISRProposal{proposal}}
}

func eventsOf[E event.Event](r *rig) (found []E) {
	for _, e := range r.events {
		if typed, ok := e.(E); ok {
			found = append(found, typed)
		}
	}
	return found
}
