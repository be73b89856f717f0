package sim

import (
	"errors"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
	"github.com/glasslog/glasslog/internal/core/view"
)

// auditedBytes is the auditor's memory for one send: a copy of the record and its outcome.
const auditedBytes = 400

func compileAudit(_ flags, args []string) (action, error) {
	if len(args) > 0 {
		return nil, errUsage
	}
	return func(l *Lab) error {
		if c := l.cluster(); c.auditor == nil && len(c.image.Topics())+len(c.clients) > 0 {
			return errors.New("lab audit must come before the first topic or client")
		} else if c.auditor == nil {
			l.act().auditor = audit.New(auditView{c}, c.codecs)
		}
		return nil
	}, nil
}

// verdict is the error of a promise that has been broken since the last one.
func (c *cluster) verdict() error {
	if c.auditor != nil {
		if v := c.auditor.Take(); v != nil {
			return broken(v)
		}
	}
	return nil
}

func broken(v *audit.Violation) error {
	return &ExpectError{Condition: "the audit's rule " + string(v.Rule) + " to hold", Got: v.Detail, Rule: v.Rule}
}

// auditView shows a cluster to its auditor.
type auditView struct{ *cluster }

func (c auditView) Image() *metadata.Image { return c.image }

func (c auditView) Settings(topic string) config.Layers {
	return c.image.Layers(c.static, proto.NoNode, topic)
}

func (c auditView) Replica(id proto.NodeID, tp proto.TopicPartition) (view.Replica, bool) {
	return c.broker(id).live(tp)
}

func (c auditView) Files(id proto.NodeID, tp proto.TopicPartition) *logindex.Index {
	return c.broker(id).log(tp)
}

// auditImage shows the auditor each image of this cluster that a controller comes to have.
func (n *controllerNode) auditImage() {
	c, offset := n.cluster, n.controller.Offset()
	if c.auditor != nil && offset != n.audited && n.controller.Image().Cluster.ID == c.image.Cluster.ID {
		n.audited = offset
		c.auditor.Agree(n.node.ID, offset, n.controller.Image())
	}
}

// auditSend returns the function that is to learn the outcome of a send.
func (w *writer) auditSend(id ledger.ID, topic string) func(client.Delivery) {
	c := w.owner.cluster
	if c.auditor == nil {
		return func(client.Delivery) {}
	}
	write := &audit.Write{
		Label: string(id.AppendLabel(nil)), Topic: topic, Producer: w.number,
		AcksAll: w.settings.Acks == proto.AcksAll, Idempotent: w.settings.Idempotent, Transaction: w.transaction,
	}
	c.auditor.History().Add(write)
	c.footprint.bytes += auditedBytes + int64(len(w.value))
	return func(d client.Delivery) {
		write.Confirmed, write.Refused = d.Outcome == client.Acked, d.Outcome == client.Failed
		write.OutOfTurn = proto.StatusOf(d.Err, proto.UnknownServerError).Code == proto.OutOfOrderSequenceNumber
		write.Partition, write.Offset = d.Partition, d.Offset
	}
}

func (c *consuming) auditReads(records []client.Incoming) {
	auditor := c.owner.cluster.auditor
	for i := 0; auditor != nil && i < len(records); i++ {
		r := &records[i]
		expected, known := c.expected[r.TopicPartition]
		if i > 0 && records[i-1].TopicPartition == r.TopicPartition {
			expected = records[i-1].Offset + 1
		} else if !known || c.txn { // after an abort, a worker goes back
			expected = record.NoOffset
		}
		auditor.Read(audit.Reading{
			Record: r.Record, Partition: r.TopicPartition, Reader: c.owner.machine.Name(),
			OnlyCommitted: c.settings.ReadCommitted, Expected: expected,
		})
	}
}
