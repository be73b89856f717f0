package survey

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	leastFetch = 16 << 10
	mostFetch  = 1 << 20
	// mostBytesRead and MostRecordsRead bound the work for one page, which then says where to go on.
	mostBytesRead   = 32 << 20
	MostRecordsRead = 100_000
)

// decoding bounds the batches that the whole process holds for its console at once.
var decoding = make(chan struct{}, 4)

// Row is a stored record.
type Row struct {
	record.Record
	Partition int32
	Epoch     record.Epoch
	// KeyBytes and ValueBytes are the whole lengths, which Key and Value may have been cut from.
	KeyBytes, ValueBytes int
	Marker               bool // it ends a transaction
	Aborted              bool // it belongs to an aborted transaction, or is the marker of one
	Open                 bool // it is transactional, and at or above the last stable offset
}

// cut gives a row that holds on to no batch, and no headers.
func (r Row) cut(most int) Row {
	r.Key, r.Value, r.Headers = bytes.Clone(r.Key[:min(len(r.Key), most)]), bytes.Clone(r.Value[:min(len(r.Value), most)]), nil
	return r
}

// reader reads logs from their leaders, and counts what that costs.
type reader struct {
	via            *client
	cluster        *Cluster
	bytes, records atomic.Int64
}

func (s *Surveyor) reader(c *Cluster) *reader { return &reader{via: s.client, cluster: c} }

func (r *reader) spent() bool {
	return r.bytes.Load() >= mostBytesRead || r.records.Load() >= MostRecordsRead
}

// recordBytes estimates the size of a partition's records.
func recordBytes(p *view.Partition) int64 {
	log := Log(p)
	return max(1, log.Bytes/int64(max(1, log.End-log.Start)))
}

func noLeader(p *view.Partition) error {
	return refusal(proto.LeaderNotAvailable, "%s has no leader that answers.", p.TopicPartition)
}

// read passes on the records from one offset up to another, and returns the offset that it has
// come to. A row is good only during its call.
func (r *reader) read(ctx context.Context, p *view.Partition, from, until record.Offset, yield func(Row)) (record.Offset, error) {
	stable := Log(p).LastStable
	for from < until {
		if !r.cluster.Led(p) {
			return from, noLeader(p)
		}
		// Only a committed read is told which transactions were aborted.
		size := min(max(int64(min(until-from, mostFetch))*recordBytes(p), leastFetch), mostFetch)
		next, err := r.fetch(ctx, p, &proto.FetchRequest{
			MaxBytes: mostFetch, ReadCommitted: from < stable,
			Partitions: []proto.FetchPartition{{TopicPartition: p.TopicPartition, Offset: from, MaxBytes: int32(size)}},
		}, until, yield)
		if err != nil {
			return from, err
		}
		if next <= from {
			return from, refusal(proto.OffsetNotAvailable, "The leader of %s does not serve offset %d yet.", p.TopicPartition, from)
		}
		from = next
	}
	return until, nil
}

func (r *reader) fetch(ctx context.Context, p *view.Partition, request *proto.FetchRequest, until record.Offset, yield func(Row)) (record.Offset, error) {
	select {
	case decoding <- struct{}{}:
		defer func() { <-decoding }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	response, err := ask[*proto.FetchResponse](ctx, r.via, reading, r.cluster.Broker(p.Leader).Address, request)
	if err != nil {
		return 0, err
	}
	result, from := &response.Partitions[0], request.Partitions[0].Offset
	if result.Code == proto.OffsetOutOfRange && result.LogStartOffset > from {
		return result.LogStartOffset, nil // retention has been quicker
	}
	if result.Failed() {
		return 0, result.Err()
	}
	if err := result.Batches.Check(); err != nil {
		return 0, err
	}
	next, aborted := from, result.Aborted
	for rest := result.Batches.Bytes; len(rest) > 0 && next < until; {
		var batch record.Batch
		if batch, rest, err = record.Next(rest); err != nil {
			return 0, err
		}
		row := Row{Partition: p.Partition, Epoch: batch.LeaderEpoch()}
		of := slices.IndexFunc(aborted, func(a proto.AbortedTxn) bool {
			return batch.Transactional() && a.ProducerID == batch.Producer().ID && a.FirstOffset <= batch.LastOffset()
		})
		if marker, isMarker := batch.Marker(); isMarker {
			row.Marker, row.Aborted = true, !marker.Commit
			if of >= 0 && row.Aborted {
				aborted = slices.Delete(aborted, of, of+1)
			}
		} else {
			row.Aborted, row.Open = of >= 0, batch.Transactional() && batch.BaseOffset() >= result.LastStableOffset
		}
		if err := r.decode(batch, row, from, until, yield); err != nil {
			return 0, err
		}
		next = batch.NextOffset()
	}
	return next, nil
}

func (r *reader) decode(batch record.Batch, row Row, from, until record.Offset, yield func(Row)) error {
	for stored, err := range batch.Records(codec.All) {
		if err != nil || stored.Offset >= until {
			return err
		}
		size := len(stored.Key) + len(stored.Value)
		for _, header := range stored.Headers {
			size += len(header.Key) + len(header.Value)
		}
		r.bytes.Add(int64(size))
		r.records.Add(1)
		if stored.Offset >= from {
			row.Record, row.KeyBytes, row.ValueBytes = stored, len(stored.Key), len(stored.Value)
			yield(row)
		}
	}
	return nil
}

// Record reads one record whole. It gives nil if the log has none at that offset.
func (s *Surveyor) Record(ctx context.Context, c *Cluster, p *view.Partition, offset record.Offset) (*Row, error) {
	var found *Row
	if offset < Log(p).Start || offset >= p.HighWatermark && c.Led(p) {
		return nil, nil
	}
	_, err := s.reader(c).read(ctx, p, offset, offset+1, func(row Row) {
		whole := row.cut(max(row.KeyBytes, row.ValueBytes))
		for _, header := range row.Headers {
			whole.Headers = append(whole.Headers, record.Header{Key: header.Key, Value: bytes.Clone(header.Value)})
		}
		found = &whole
	})
	return found, err
}

// OffsetsAt asks the leaders for the first offset at or after each time. It is -1 if there is none.
func (s *Surveyor) OffsetsAt(ctx context.Context, c *Cluster, queries []proto.ListOffsetsPartition) []proto.ListOffsetsResult {
	results := make([]proto.ListOffsetsResult, len(queries))
	byLeader := map[proto.NodeID][]int{}
	for i, query := range queries {
		results[i] = proto.ListOffsetsResult{TopicPartition: query.TopicPartition, Status: proto.LeaderNotAvailable.Status("%s has no leader that answers.", query.TopicPartition)}
		if p := c.Partition(query.TopicPartition); p != nil && c.Led(p) {
			byLeader[p.Leader] = append(byLeader[p.Leader], i)
		}
	}
	each(len(c.Brokers), func(b int) {
		asked, request := byLeader[c.Brokers[b].ID], &proto.ListOffsetsRequest{}
		for _, i := range asked {
			request.Partitions = append(request.Partitions, queries[i])
		}
		if len(asked) == 0 {
			return
		}
		response, err := ask[*proto.ListOffsetsResponse](ctx, s.client, reading, c.Brokers[b].Address, request)
		for at, i := range asked {
			if results[i].Status = proto.StatusOf(err, proto.NetworkException); err == nil {
				results[i] = response.Partitions[at]
			}
		}
	})
	return results
}
