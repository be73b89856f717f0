package controller

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	two     = "min.insync.replicas=2 "
	noELR   = "eligible.leader.replicas.version=0 "
	safe    = "durability=safe "
	unclean = "unclean.leader.election.enable=true "
)

// Each schedule runs on one partition of three brokers, with the replicas given. A step that
// starts with "=" is the state wanted: the leader @ its epoch, the ISR, the ELR, the last
// known ELR and the rule of the latest election. See play for the other steps.
var schedules = []struct{ name, replicas, static, steps string }{
	{"failover follows the replica order", "132", two, "silence 1; = 3@1 32 - - isr; restart 1; = 3@1 32 - - isr"},
	{"a follower's leaving keeps the leader epoch", "123", two, "stop 3; = 1@0 12 - -; isr 1; = 1@0 1 2 -"},
	{"a restart within the session moves the lead", "123", two, "restart 1; = 2@1 23 - - isr"},
	{"the ELR ends at the minimum", "123", two, "isr 1; = 1@0 1 23 -; isr 13; = 1@0 13 - -"},
	{"the ELR is no help while the ISR has a member", "123", two, "isr 2 1; isr 1; prefer ELECTION_NOT_NEEDED; = 1@0 1 2 -"},
	{"a live ELR member takes over", "123", two, "isr 12; isr 1; silence 1; = 2@1 2 1 - elr"},
	{"an ELR member leads on its return", "123", two, "stop 3; stop 2; stop 1; = none@1 - 12 1; start 3; = none@1 - 12 1; start 2; = 2@2 2 1 - elr"},
	{"an unclean restart leaves the ELR", "123", two, "silence 3; silence 2; restart 1; = none@1 - 2 1; thaw 3; thaw 2; = 2@2 2 - - elr"},
	{"another directory is an unclean restart", "123", two, "stop 3; stop 2; stop 1; wipe 2; = none@1 - 1 1"},
	{"the last known leader is the last resort", "123", two, "stop 3; stop 2; stop 1; restart 2; register 1; = none@1 - - 1; thaw 1; = 1@2 1 - - last_known_leader"},
	{"the last known leader waits for the ELR to empty", "123", two, "stop 3; stop 2; restart 1; = none@1 - 2 1; register 2; = 1@2 1 - - last_known_leader"},
	{"a lone replica leads again at once", "1", two, "restart 1; = 1@2 1 - - last_known_leader; stop 1; start 1; = 1@4 1 - - elr"},
	{"the minimum is capped by the replicas", "12", "min.insync.replicas=3", "isr 1; = 1@0 1 2 -; isr 12; = 1@0 12 - -"},

	{"without ELR the last member stays listed", "123", noELR, "stop 3; stop 2; stop 1; start 2; start 3; = none@1 1 - -; " +
		"prefer PREFERRED_LEADER_NOT_AVAILABLE; start 1; = 1@2 1 - - isr"},
	{"without ELR an unclean restart is elected as clean", "123", two + noELR, "isr 1; restart 1; = 1@2 1 - - isr"},
	{"switching ELR off spares a leaderless partition", "123", two, "stop 3; stop 2; stop 1; default " + noELR + "; start 3; start 2; = 2@2 2 - - elr"},
	{"switching ELR off clears it", "123", two, "isr 1; default " + noELR + "; = 1@0 1 - -"},
	{"switching ELR on keeps the listed member", "123", noELR, "isr 1; stop 1; reboot; restart 1; = 1@2 1 - - last_known_leader"},

	{"unclean election by setting", "123", unclean, "isr 1; silence 1; = 2@1 2 - - any_replica"},
	{"unclean election on a return", "123", unclean + noELR, "stop 3; stop 2; stop 1; start 3; = 3@2 3 - - any_replica"},
	{"the setting waits for the periodic check", "123", "", "isr 1; stop 1; set " + unclean + "; wait 290; = none@1 - 1 1; wait 10; = 2@2 2 - - any_replica"},
	{"unclean election on request", "123", "", "force ELECTION_NOT_NEEDED; isr 1; stop 1; force NONE; = 2@2 2 - - any_replica"},
	{"nobody to elect", "1", "", "stop 1; force ELIGIBLE_LEADERS_NOT_AVAILABLE; = none@1 - 1 1"},
	{"a preferred election is never unclean", "123", "", "isr 1; stop 1; set " + unclean + "; prefer PREFERRED_LEADER_NOT_AVAILABLE; = none@1 - 1 1"},

	{"preferred election on request", "123", "", "restart 1; prefer PREFERRED_LEADER_NOT_AVAILABLE; isr 231; prefer NONE; = 1@2 231 - - preferred"},
	{"periodic rebalance", "123", "", "restart 1; isr 231; wait 290; = 2@1 231 - - isr; wait 10; = 1@2 231 - - preferred; restart 1; isr 231; wait 300; = 1@4 231 - - preferred"},
	{"no rebalance if switched off", "123", "auto.leader.rebalance.enable=false", "restart 1; isr 231; wait 310; = 2@1 231 - - isr"},

	{"a topic's new minimum clears the ELR", "123", two, "isr 1; set flush.messages=1; = 1@0 1 23 -; set min.insync.replicas=1; = 1@0 1 - -"},
	{"the cluster's new minimum clears the ELR", "123", two, "isr 1; default min.insync.replicas=3; = 1@0 1 - -"},
	{"a new minimum at start-up clears the ELR", "123", two, "isr 1; reboot " + two + "; = 1@0 1 23 -; reboot; = 1@0 1 - -"},
	{"a new minimum strands a leaderless partition", "1", "", "stop 1; set " + two + "; start 1; = none@1 - - -; force NONE; = 1@2 1 - - any_replica"},

	{"safe: a new minimum strands nothing", "1", safe, "stop 1; set " + two + "; start 1; = 1@2 1 - - elr"},
	{"safe: a lone replica leads again at once", "1", safe, "restart 1; = 1@2 1 - - last_known_leader"},
	{"safe: waits for all, then elects the longest", "123", safe, "holds 1 0 5; holds 2 0 9; silence 3; silence 2; silence 1; register 2; restart 1; " +
		"wait 5; = none@1 - - 12; thaw 2; wait 1; = 2@2 2 - 1 longest_log; isr 21; = 2@2 21 - - longest_log"},
	{"safe: the epoch counts before the end", "12", safe + two, "holds 1 0 9; holds 2 1 5; register 2; register 1; thaw 1; thaw 2; wait 1; = 2@2 2 - 1 longest_log"},
	{"safe: a clean member needs no survey", "12", safe + two, "holds 1 0 9; stop 2; restart 1; = none@1 - 2 1; start 2; = 2@2 2 - 1 elr"},
	{"safe: a follower beats a wiped leader", "12", safe, "holds 1 -1 0; holds 2 0 4; isr 1; stop 1; wipe 1; wait 1; = 2@2 2 - - longest_log"},
	{"safe: an outsider's later epoch proves nothing", "12", safe, "holds 1 0 4; holds 2 1 9; isr 1; restart 1; wait 1; = 1@2 1 - - longest_log"},
	{"safe: an outsider with more of the same epoch wins", "12", safe, "holds 1 1 4; holds 2 1 9; isr 1; restart 1; wait 1; = 2@2 2 - - longest_log"},
	{"safe: a survey outlives its controller", "12", safe + two, "holds 2 0 4; lie 1 closed; register 2; restart 1; thaw 2; reboot " + safe + two +
		"; wait 3; = none@1 - - 12; holds 1 0 1; wait 2; = 2@2 2 - 1 longest_log"},
	{"safe: stale answers are ignored", "12", safe + two, "lie 2 leader; register 2; restart 1; thaw 2; wait 3; lie 2 broker; wait 3; " +
		"= none@1 - - 12; holds 2 -1 0; wait 2; = 1@2 1 - 2 longest_log"},
	{"safe: an outsider's silence does not hold it up", "123", safe, "lie 3 closed; isr 12; register 2; restart 1; thaw 2; wait 1; = 1@2 1 - 2 longest_log"},
	{"safe: a request overrides the wait", "12", safe + two, "register 2; restart 1; = none@1 - - 12; force NONE; = 1@2 1 - - any_replica"},
	{"safe: the setting overrides the wait", "12", safe + two + unclean, "register 2; restart 1; = 1@2 1 - - any_replica"},
}

func TestElections(t *testing.T) {
	for _, s := range schedules {
		t.Run(s.name, func(t *testing.T) {
			r := newRig(t, 1, 1, 3, s.static)
			r.want(r.create(proto.NewTopic{Name: "t", Assignment: [][]proto.NodeID{digits(s.replicas)}}).Status, proto.NoError)
			for i, step := range strings.Split(s.steps, ";") {
				verb, rest, _ := strings.Cut(strings.TrimSpace(step), " ")
				if verb != "=" {
					r.play(verb, rest)
				} else if got := r.describe(); got != rest {
					t.Fatalf("step %d: got %s, want %s", i+1, got, rest)
				}
			}
		})
	}
}

func digits(text string) (ids []proto.NodeID) {
	for _, digit := range strings.ReplaceAll(text, " ", "") {
		ids = append(ids, proto.NodeID(digit-'0'))
	}
	return ids
}

func (r *rig) describe() string {
	p := r.partition()
	text := strings.Replace(fmt.Sprintf("%d@%d", p.Leader, p.LeaderEpoch), "-1", "none", 1)
	for _, ids := range [][]proto.NodeID{p.ISR, p.ELR, p.LastKnownELR} {
		text += " " + strings.NewReplacer("[]", "-", "[", "", "]", "", " ", "").Replace(fmt.Sprint(ids))
	}
	if elected := eventsOf[event.LeaderElected](r); len(elected) > 0 && p.Leader != proto.NoNode {
		text += " " + string(elected[len(elected)-1].Rule)
	}
	return text
}

func (r *rig) play(verb, rest string) {
	r.t.Helper()
	switch verb {
	case "isr": // the leader proposes
		r.want(ask[*proto.AlterPartitionResponse](r, r.proposal(digits(rest)...)).Partitions[0], proto.NoError)
	case "prefer", "force": // a preferred or an unclean election, and its outcome
		request := &proto.ElectLeadersRequest{Unclean: verb == "force", Partitions: []proto.TopicPartition{{Topic: "t"}}}
		if got := r.forward(proto.ForwardRequest{ElectLeaders: request}).ElectLeaders.Partitions[0].Code; got.String() != rest {
			r.t.Fatalf("%s gave %s, want %s", verb, got, rest)
		}
	case "set":
		r.want(r.alter(proto.ConfigChanges{Resource: metadata.TopicResource("t"), Set: settingsOf(rest)}), proto.NoError)
	case "default":
		r.want(r.alter(proto.ConfigChanges{Resource: metadata.ClusterResource, Set: settingsOf(rest)}), proto.NoError)
	case "reboot": // the controller, with these static settings
		r.restartController(rest)
	case "wait":
		seconds, _ := strconv.Atoi(rest)
		r.wait(time.Duration(seconds) * time.Second)
	default:
		r.playBroker(verb, digits(rest[:1])[0], strings.Fields(rest[1:]))
	}
}

func (r *rig) playBroker(verb string, id proto.NodeID, args []string) {
	r.t.Helper()
	p := r.brokers[id]
	switch verb {
	case "stop":
		r.stop(id)
	case "start", "restart": // after a clean stop, or not
		r.start(id, verb == "start")
	case "wipe":
		p.registration.DirectoryID = r.uuid()
		r.start(id, true)
	case "register": // uncleanly, and stay fenced
		r.register(id, false)
	case "silence":
		p.alive = false
		r.wait(10 * time.Second)
	case "thaw":
		p.alive = true
		r.heartbeat(id, false)
	case "holds":
		last, _ := strconv.Atoi(args[0])
		end, _ := strconv.Atoi(args[1])
		r.holds(id, record.Epoch(last), record.Offset(end))
	case "lie": // claim the longest log, in an answer that must not count
		p.answer = func(proto.PartitionID) (proto.BrokerEpoch, proto.ReplicaLog) {
			epoch, log := p.epoch, proto.ReplicaLog{LeaderEpoch: r.partition().LeaderEpoch, EndOffset: 1000}
			switch args[0] {
			case "leader":
				log.LeaderEpoch--
			case "broker":
				epoch--
			default:
				log.Code = proto.KafkaStorageError
			}
			return epoch, log
		}
	default:
		r.t.Fatalf("no step is called %s", verb)
	}
}

func TestProposalChecks(t *testing.T) {
	type (
		request  = *proto.AlterPartitionRequest
		proposal = *proto.ISRProposal
	)
	for name, c := range map[string]struct {
		spoil func(*rig, request, proposal)
		want  proto.ErrorCode
	}{
		"sound":                   {func(*rig, request, proposal) {}, proto.NoError},
		"unchanged":               {func(_ *rig, _ request, p proposal) { p.ISR = p.ISR[:2] }, proto.NoError},
		"no epoch for a member":   {func(_ *rig, _ request, p proposal) { p.ISR[1].Epoch = proto.NoBrokerEpoch }, proto.NoError},
		"no epoch for a newcomer": {func(_ *rig, _ request, p proposal) { p.ISR[2].Epoch = proto.NoBrokerEpoch }, proto.IneligibleReplica},
		"newcomer restarted":      {func(r *rig, _ request, _ proposal) { r.start(1, false) }, proto.IneligibleReplica},
		"newcomer fenced":         {func(r *rig, _ request, _ proposal) { r.stop(1) }, proto.IneligibleReplica},
		"stale sender":            {func(_ *rig, q request, _ proposal) { q.Epoch-- }, proto.StaleBrokerEpoch},
		"not the leader":          {func(r *rig, q request, _ proposal) { q.Broker, q.Epoch = 3, r.brokers[3].epoch }, proto.InvalidRequest},
		"old leader epoch":        {func(_ *rig, _ request, p proposal) { p.LeaderEpoch-- }, proto.FencedLeaderEpoch},
		"old partition epoch":     {func(_ *rig, _ request, p proposal) { p.PartitionEpoch-- }, proto.InvalidUpdateVersion},
		"ahead of the controller": {func(_ *rig, _ request, p proposal) { p.PartitionEpoch++ }, proto.NotController},
		"without the leader":      {func(_ *rig, _ request, p proposal) { p.ISR = p.ISR[1:] }, proto.InvalidRequest},
		"not a replica":           {func(_ *rig, _ request, p proposal) { p.ISR[2].Broker = 4 }, proto.InvalidRequest},
		"a member twice":          {func(_ *rig, _ request, p proposal) { p.ISR[2] = p.ISR[1] }, proto.InvalidRequest},
		"a partition twice":       {func(_ *rig, q request, p proposal) { q.Partitions = append(q.Partitions, *p) }, proto.InvalidRequest},
		"unknown topic":           {func(_ *rig, _ request, p proposal) { p.TopicID = proto.UUID{1} }, proto.UnknownTopicID},
		"unknown partition":       {func(_ *rig, _ request, p proposal) { p.Partition = -1 }, proto.UnknownTopicOrPartition},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, 1, 4, "")
			r.create(proto.NewTopic{Name: "t", Assignment: [][]proto.NodeID{{1, 2, 3}}})
			r.start(1, false)
			q, before := r.proposal(2, 3, 1), r.partition().Epoch
			c.spoil(r, q, &q.Partitions[0])
			response := ask[*proto.AlterPartitionResponse](r, q)
			if !response.Failed() {
				response.Status = response.Partitions[0]
			}
			r.want(response.Status, c.want)
			if raised := r.partition().Epoch > before; raised != (c.want == proto.NoError) {
				t.Fatalf("the partition epoch went from %d to %d", before, r.partition().Epoch)
			}
		})
	}
}
