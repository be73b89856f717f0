package auth

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// The table of every request and every kind of caller is in package node, where it runs over
// real connections. These tests are of what a machine is handed, and what comes back.

type fakeCall struct {
	request  proto.Request
	response proto.Response
	hungUp   bool
}

func (c *fakeCall) Request() proto.Request { return c.request }
func (c *fakeCall) From() string           { return "" }
func (c *fakeCall) Reply(r proto.Response) { c.response = r }
func (c *fakeCall) Spent()                 {}
func (c *fakeCall) Hangup()                { c.hungUp = true }

func TestEveryRequestHasARule(t *testing.T) {
	for _, api := range proto.APIs {
		if rules[api] == nil {
			t.Errorf("%s has no rule", api.Name)
		}
	}
}

type novelRequest struct{}

func (*novelRequest) API() *proto.API {
	return &proto.API{Name: "novel", NewResponse: func() proto.Response { return &proto.Status{} }}
}

func TestARequestWithNoRuleIsRefusedToAnAdmin(t *testing.T) {
	call := &fakeCall{request: &novelRequest{}}
	if allowed, _ := ann(t, "admin all").Screen(call); allowed != nil || call.response.Outcome().Code != proto.ClusterAuthorizationFailed {
		t.Errorf("it was answered with %+v", call.response)
	}
}

// fill gives every string under v the same name.
func fill(v reflect.Value, name string) {
	switch {
	case v.Type() == reflect.TypeFor[proto.ResourceType]():
		v.SetString(string(proto.TopicResource))
	case v.Kind() == reflect.String && v.CanSet():
		v.SetString(name)
	case v.Kind() == reflect.Struct:
		for _, member := range v.Fields() {
			fill(member, name)
		}
	}
}

// items is the first list in a message.
func items(message any) reflect.Value {
	for _, member := range reflect.ValueOf(message).Elem().Fields() {
		if member.Kind() == reflect.Slice && member.Type() != reflect.TypeFor[[]proto.Node]() {
			return member
		}
	}
	panic(fmt.Sprintf("%T has no list", message))
}

func TestRefusedItemsNeverReachTheMachineAndKeepTheirPlaces(t *testing.T) {
	p := ann(t, "admin topic:own*", "admin group:own*", "admin transactional-id:own*")
	names := []string{"no1", "own1", "no2", "own2"}
	for _, request := range []proto.Request{
		&proto.MetadataRequest{}, &proto.ProduceRequest{Acks: proto.AcksAll}, &proto.FetchRequest{}, &proto.ListOffsetsRequest{},
		&proto.OffsetForLeaderEpochRequest{}, &proto.DescribeProducersRequest{}, &proto.CreateTopicsRequest{}, &proto.CreatePartitionsRequest{},
		&proto.DeleteTopicsRequest{}, &proto.DeleteRecordsRequest{}, &proto.DescribeConfigsRequest{}, &proto.AlterConfigsRequest{},
		&proto.FindCoordinatorRequest{}, &proto.DescribeGroupsRequest{}, &proto.DeleteGroupsRequest{},
		&proto.OffsetCommitRequest{}, &proto.TxnOffsetCommitRequest{}, &proto.OffsetFetchRequest{}, &proto.OffsetDeleteRequest{},
	} {
		t.Run(request.API().Name, func(t *testing.T) {
			fill(reflect.ValueOf(request).Elem(), "own")
			asked := items(request)
			asked.Set(reflect.MakeSlice(asked.Type(), len(names), len(names)))
			for i, name := range names {
				fill(asked.Index(i), name)
			}
			before, call := fmt.Sprint(request), &fakeCall{request: request}
			allowed, _ := p.Screen(call)
			handed := items(allowed.Request())
			if got, want := fmt.Sprint(handed), fmt.Sprint([]any{asked.Index(1), asked.Index(3)}); handed.Len() != 2 || fmt.Sprint(request) != before ||
				!reflect.DeepEqual(handed.Index(0).Interface(), asked.Index(1).Interface()) || !reflect.DeepEqual(handed.Index(1).Interface(), asked.Index(3).Interface()) {
				t.Fatalf("the machine got %s, want %s; the caller's request is now %v", got, want, request)
			}
			response := request.API().NewResponse()
			results := items(response)
			results.Set(reflect.MakeSlice(results.Type(), 2, 2))
			outcome := func(i int) *proto.Status { return results.Index(i).Addr().Interface().(proto.Response).Outcome() }
			outcome(0).Message, outcome(1).Message = "own1", "own2"
			allowed.Reply(response)
			for i, name := range names {
				if contains(t, outcome(i).Message, name); outcome(i).Failed() != (i%2 == 0) {
					t.Errorf("%s has the status %+v", name, outcome(i))
				}
			}
		})
	}
}

func TestEachOfSeveralRightsIsNeeded(t *testing.T) {
	txn, group, topic := "write transactional-id:x", "read group:g", "read topic:t"
	transaction, member := proto.Transaction{TransactionalID: "x"}, proto.Membership{Group: "g"}
	partitions := []proto.TopicPartition{{Topic: "t"}}
	commits := []proto.Commit{{TopicPartition: partitions[0]}}
	p := ann(t)
	for request, needs := range map[proto.Request][]string{
		&proto.ProduceRequest{Acks: proto.AcksAll, TransactionalID: "x", Partitions: []proto.ProducePartition{{TopicPartition: partitions[0]}}}: {txn, "write topic:t"},

		&proto.AddPartitionsToTxnRequest{Transaction: transaction, Partitions: partitions}:            {txn, "write topic:t"},
		&proto.AddOffsetsToTxnRequest{Transaction: transaction, Group: "g"}:                           {txn, group},
		&proto.TxnOffsetCommitRequest{Transaction: transaction, Membership: member, Commits: commits}: {txn, group, topic},
		&proto.OffsetCommitRequest{Membership: member, Commits: commits}:                              {group, topic},
		&proto.OffsetFetchRequest{Group: "g", Partitions: partitions}:                                 {group, topic},
		&proto.OffsetDeleteRequest{Group: "g", Partitions: partitions}:                                {"admin group:g", topic},
		&proto.InitProducerIDRequest{}:                                                                {"write topic:any"},
		&proto.FindCoordinatorRequest{Transactions: true, Keys: []string{"x"}}:                        {txn},
		&proto.DescribeConfigsRequest{Resources: []proto.Resource{{Type: proto.BrokerResource}}}:      {"read cluster"},
		&proto.AlterConfigsRequest{Resources: []proto.ConfigChanges{{}}}:                              {"admin cluster"},
	} {
		for lacking := -1; lacking < len(needs); lacking++ {
			held := slices.DeleteFunc(slices.Clone(needs), func(g string) bool { return lacking >= 0 && g == needs[lacking] })
			p.user().Grants = parseGrants(t, held...)
			if allowed, _ := p.Screen(&fakeCall{request: request}); (allowed != nil) != (lacking < 0) {
				t.Errorf("%s with %q: allowed is %v", request.API().Name, held, allowed != nil)
			}
		}
	}
}

func TestATransactionGetsAllItsPartitionsOrNone(t *testing.T) {
	call := &fakeCall{request: &proto.AddPartitionsToTxnRequest{Partitions: []proto.TopicPartition{{Topic: "a"}, {Topic: "b"}}}}
	allowed, _ := ann(t, "write transactional-id:*", "write topic:a").Screen(call)
	results := call.response.(*proto.AddPartitionsToTxnResponse).Partitions
	if allowed != nil || results[0].Code != proto.OperationNotAttempted || results[1].Code != proto.TopicAuthorizationFailed {
		t.Errorf("the results are %+v", results)
	}
}

func TestARefusedWriteUnderAcks0HangsUp(t *testing.T) {
	own, other := proto.ProducePartition{TopicPartition: proto.TopicPartition{Topic: "a"}}, proto.ProducePartition{}
	p := ann(t, "write topic:a")
	for _, partitions := range [][]proto.ProducePartition{{own}, {other}, {own, other}} {
		call := &fakeCall{request: &proto.ProduceRequest{Acks: proto.AcksNone, Partitions: partitions}}
		if allowed, _ := p.Screen(call); allowed != nil {
			allowed.Reply(nil)
		}
		if call.hungUp != (partitions[len(partitions)-1].Topic != "a") {
			t.Errorf("%+v: hung up is %v", partitions, call.hungUp)
		}
	}
}

func TestListingsShowOnlyWhatTheCallerSees(t *testing.T) {
	commit := func(topic string) proto.FetchedCommit {
		return proto.FetchedCommit{Commit: proto.Commit{TopicPartition: proto.TopicPartition{Topic: topic}}}
	}
	observed := func() proto.Response {
		return &proto.ObserveResponse{
			Topics: []proto.ObservedTopic{{Name: "hidden"}, {Name: "own"}},
			Events: []proto.ObservedEvent{{Topic: "hidden"}, {Topic: "own", Group: "hidden"}, {Restricted: true, Fields: "hidden"}, {Topic: "own", Group: "own"}},
		}
	}
	user, watcher := ann(t, "write topic:own", "read group:own"), ann(t, "read cluster")
	for request, listing := range map[proto.Request]func() proto.Response{
		&proto.MetadataRequest{AllTopics: true}: func() proto.Response {
			return &proto.MetadataResponse{Topics: []proto.TopicMetadata{{Name: "hidden"}, {Name: "own"}}}
		},
		&proto.ListGroupsRequest{}: func() proto.Response {
			return &proto.ListGroupsResponse{Groups: []proto.GroupSummary{{Group: "own"}, {Group: "hidden"}}}
		},
		&proto.OffsetFetchRequest{Group: "own", AllPartitions: true}: func() proto.Response {
			return &proto.OffsetFetchResponse{Partitions: []proto.FetchedCommit{commit("own"), commit("hidden")}}
		},
		&proto.ObserveBrokerRequest{}: observed, &proto.ObserveControllerRequest{}: observed,
	} {
		shown := func(p *Principal) string {
			call := &fakeCall{request: request}
			allowed, _ := p.Screen(call)
			allowed.Reply(listing())
			return fmt.Sprint(call.response)
		}
		if got := shown(user); strings.Contains(got, "hidden") || !strings.Contains(got, "own") || shown(watcher) != fmt.Sprint(listing()) {
			t.Errorf("%s shows %s to a user, and %s to a watcher", request.API().Name, got, shown(watcher))
		}
	}
}

func TestRefusingManyItemsCostsLittle(t *testing.T) {
	p := ann(t)
	call := &fakeCall{request: &proto.DeleteGroupsRequest{Groups: make([]string, maxItems)}}
	p.Screen(call)
	if last := call.response.(*proto.DeleteGroupsResponse).Groups[maxItems-1]; last != (proto.Status{Code: proto.GroupAuthorizationFailed}) {
		t.Errorf("the last refusal is %+v", last)
	}
	call = &fakeCall{request: &proto.DeleteGroupsRequest{Groups: make([]string, maxItems+1)}}
	p.Screen(call)
	contains(t, call.response, "the limit is 100000")
}
