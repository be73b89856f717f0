package shell

import (
	"encoding/json"
	"fmt"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/txn"
)

// A record of __transaction_state as JSON, under the names of Kafka's schema.
type (
	transactionJSON struct {
		ProducerID         record.ProducerID       `json:"producerId"`
		PreviousProducerID *record.ProducerID      `json:"previousProducerId,omitempty"`
		Epoch              record.ProducerEpoch    `json:"producerEpoch"`
		PreviousEpoch      *record.ProducerEpoch   `json:"lastProducerEpoch,omitempty"`
		TimeoutMs          int32                   `json:"transactionTimeoutMs"`
		Status             txn.Phase               `json:"transactionStatus"`
		Partitions         []*transactionTopicJSON `json:"transactionPartitions"`
		UpdatedMs          int64                   `json:"transactionLastUpdateTimestampMs"`
		StartedMs          int64                   `json:"transactionStartTimestampMs"`
	}
	transactionTopicJSON struct {
		Topic      string  `json:"topic"`
		Partitions []int32 `json:"partitionIds"`
	}
)

// dumpTransactionRecord is dump-log's --transaction-log-decoder.
func dumpTransactionRecord(r record.Record) (string, error) {
	e, err := txn.Decode(r.Key, r.Value)
	if err != nil {
		return "", err
	}
	id, _ := json.Marshal(e.TransactionalID) // these types always encode
	key, s := fmt.Sprintf(` key: {"type":"0","data":{"transactionalId":%s}}`, id), e.State
	if s == nil {
		return key + " payload: <DELETE>", nil
	}
	shown := transactionJSON{
		ProducerID: s.Producer.ID, Epoch: s.Producer.Epoch, TimeoutMs: s.TimeoutMs, Status: s.Phase, UpdatedMs: s.UpdatedMs, StartedMs: s.StartedMs,
	}
	if s.Previous != record.NoProducer {
		shown.PreviousProducerID, shown.PreviousEpoch = &s.Previous.ID, &s.Previous.Epoch
	}
	if s.Phase != txn.Empty {
		shown.Partitions = []*transactionTopicJSON{}
	}
	var topic *transactionTopicJSON
	for _, tp := range s.Partitions {
		if topic == nil || topic.Topic != tp.Topic {
			topic = &transactionTopicJSON{Topic: tp.Topic}
			shown.Partitions = append(shown.Partitions, topic)
		}
		topic.Partitions = append(topic.Partitions, tp.Partition)
	}
	value, _ := json.Marshal(shown)
	return fmt.Sprintf(`%s payload: {"version":"1","data":%s}`, key, value), nil
}
