package client_test

import (
	"errors"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func (f *fake) ask(a *client.Admin, broker proto.NodeID, request proto.Request) error {
	result := errors.New("no answer")
	client.AskBroker(a, broker, request, func(_ proto.Response, err error) { result = err })
	f.Advance(time.Minute)
	return result
}

func TestAdminSticksToABrokerThatAnswers(t *testing.T) {
	f := newFake(t, 1)
	a := client.NewAdmin(f, options(), time.Minute)
	f.kill(1)
	for range 5 {
		equal(t, "error", f.ask(a, proto.NoNode, &proto.CreateTopicsRequest{}), nil)
		equal(t, "broker", f.seen[len(f.seen)-1].broker, 2)
	}
	equal(t, "timers while idle", f.Timers(), 0)
	f.kill(2)
	f.Advance(time.Second)
	equal(t, "through a broker it learnt of", f.ask(a, proto.NoNode, &proto.CreateTopicsRequest{}), nil)
	expectError(t, f.ask(a, 7, &proto.DescribeConfigsRequest{}), proto.RequestTimedOut, "broker 7")
	f.kill(3)
	f.Advance(time.Second)
	expectError(t, f.ask(a, proto.NoNode, &proto.MetadataRequest{}), proto.RequestTimedOut, "connection refused")
	a.Close()
	equal(t, "after Close", f.ask(a, proto.NoNode, &proto.MetadataRequest{}), client.ErrClosed)
	f.expectQuiet()
}

func TestAdminRepeatsOnlyWhatIsSafe(t *testing.T) {
	refuse := func(code proto.ErrorCode) func(*fakeCall) {
		return func(call *fakeCall) { call.answer(proto.Refuse(call.request, proto.Status{Code: code})) }
	}
	for name, c := range map[string]struct {
		request  proto.Request
		first    func(*fakeCall)
		attempts int
	}{
		"read, hung up":          {&proto.DescribeConfigsRequest{}, (*fakeCall).hangUp, 2},
		"read, ignored":          {&proto.DescribeConfigsRequest{}, func(*fakeCall) {}, 2},
		"write, hung up":         {&proto.CreateTopicsRequest{}, (*fakeCall).hangUp, 1},
		"write, timed out":       {&proto.DeleteTopicsRequest{}, refuse(proto.RequestTimedOut), 1},
		"write, no controller":   {&proto.CreateTopicsRequest{}, refuse(proto.NotController), 2},
		"write, broker stopping": {&proto.CreateTopicsRequest{}, refuse(proto.LeaderNotAvailable), 2},
	} {
		f, attempts := newFake(t, 1), 0
		f.script = func(call *fakeCall) bool {
			if call.request != c.request {
				return false
			}
			if attempts++; attempts == 1 {
				c.first(call)
			}
			return attempts == 1
		}
		err := f.ask(client.NewAdmin(f, options(), time.Minute), proto.NoNode, c.request)
		equal(t, name+": attempts", attempts, c.attempts)
		equal(t, name+": succeeded", err == nil, c.attempts == 2)
	}
}

func TestListOffsetsFollowsLeaders(t *testing.T) {
	f := newFake(t, 4)
	f.partition(0).write("a")
	f.partition(2).write("a b c")
	f.partition(3).elect(proto.NoNode)
	f.kill(3)
	var queries []proto.ListOffsetsPartition
	for _, partition := range []int32{2, 0, 3, 9} {
		queries = append(queries, proto.ListOffsetsPartition{TopicPartition: tp(partition), Timestamp: proto.LatestTimestamp})
	}
	var results []proto.ListOffsetsResult
	client.NewAdmin(f, options(), 10*time.Second).ListOffsets(queries, func(found []proto.ListOffsetsResult, err error) {
		equal(t, "error", err, nil)
		results = found
	})
	f.Advance(3 * time.Second)
	f.partition(2).elect(1)
	f.Advance(7 * time.Second)
	if len(results) != 4 {
		t.Fatalf("results: %v", results)
	}
	equal(t, "after its election", results[0].Offset, 3)
	equal(t, "healthy", results[1].Offset, 1)
	equal(t, "leaderless", results[2].Code, proto.LeaderNotAvailable)
	equal(t, "missing", results[3].Code, proto.UnknownTopicOrPartition)
}
