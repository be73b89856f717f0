package backup

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Cluster is a blocking way to an admin client.
type Cluster interface {
	Await(start func(env host.Env, admin *client.Admin, finish func())) error
}

// source is one partition that is being copied.
type source struct {
	proto.TopicPartition
	id     proto.PartitionID
	leader proto.NodeID
	// Partition is as of the latest cut.
	Partition

	next record.Offset // to copy
	// The last batch that was copied ended before copiedEnd, which is 0 if there is none.
	copiedEnd   record.Offset
	copiedEpoch record.Epoch
}

// unsettled says why a round must be begun again.
func unsettled(format string, args ...any) error {
	status := proto.LeaderNotAvailable.Status(format, args...)
	return status.Err()
}

func passing(err error) bool {
	coded, ok := errors.AsType[*proto.Error](err)
	return ok && coded.Code.Retriable()
}

func (s *source) check(status proto.Status) error {
	if status.Failed() {
		return fmt.Errorf("%s: %w", s.TopicPartition, status.Err())
	}
	return nil
}

// askAll sends the requests at once. One for any broker, which is NoNode, is the only kind that is retried.
func askAll[R proto.Response](b *backup, requests map[proto.NodeID]proto.Request) (map[proto.NodeID]R, error) {
	responses := map[proto.NodeID]R{}
	if len(requests) == 0 {
		return responses, nil
	}
	var failure error
	err := b.cluster.Await(func(_ host.Env, admin *client.Admin, finish func()) {
		for id, request := range requests {
			done := func(response R, err error) {
				if responses[id] = response; err != nil {
					failure = err
				}
				if len(responses) == len(requests) {
					finish()
				}
			}
			if id == proto.NoNode {
				client.Ask(admin, request, done)
			} else {
				client.AskOnce(admin, b.metadata, id, request, done)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return responses, failure
}

func ask[R proto.Response](b *backup, broker proto.NodeID, request proto.Request) (R, error) {
	responses, err := askAll[R](b, map[proto.NodeID]proto.Request{broker: request})
	return responses[broker], err
}

// askLeaders sends each leader one request about its sources, and passes on the response with them.
func askLeaders[R proto.Response](b *backup, sources []*source, request func([]*source) proto.Request, take func([]*source, R) error) error {
	byLeader, requests := map[proto.NodeID][]*source{}, map[proto.NodeID]proto.Request{}
	for _, s := range sources {
		byLeader[s.leader] = append(byLeader[s.leader], s)
	}
	for leader, led := range byLeader {
		requests[leader] = request(led)
	}
	responses, err := askAll[R](b, requests)
	for _, leader := range slices.Sorted(maps.Keys(byLeader)) {
		if err == nil {
			err = take(byLeader[leader], responses[leader])
		}
	}
	return err
}

func listOffsets(b *backup, sources []*source, timestamp int64, take func(*source, record.Offset)) error {
	return askLeaders(b, sources, func(led []*source) proto.Request {
		request := &proto.ListOffsetsRequest{}
		for _, s := range led {
			request.Partitions = append(request.Partitions, proto.ListOffsetsPartition{TopicPartition: s.TopicPartition, Timestamp: timestamp, LeaderEpoch: new(s.LeaderEpoch)})
		}
		return request
	}, func(led []*source, response *proto.ListOffsetsResponse) error {
		for i, result := range response.Partitions {
			if err := led[i].check(result.Status); err != nil {
				return err
			}
			take(led[i], result.Offset)
		}
		return nil
	})
}

func sleep(cluster Cluster, d time.Duration) error {
	return cluster.Await(func(env host.Env, _ *client.Admin, finish func()) { env.After(d, finish) })
}

func where(sources []*source, holds func(*source) bool) []*source {
	return slices.DeleteFunc(slices.Clone(sources), func(s *source) bool { return !holds(s) })
}
