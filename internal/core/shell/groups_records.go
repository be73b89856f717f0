package shell

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/group"
	"github.com/glasslog/glasslog/internal/core/record"
)

// The records of __consumer_offsets as JSON, under the names of Kafka's schemas.
type (
	offsetKeyJSON struct {
		Group     string `json:"group"`
		Topic     string `json:"topic,omitempty"`
		Partition *int32 `json:"partition,omitempty"`
	}
	offsetJSON struct {
		Offset          record.Offset `json:"offset"`
		LeaderEpoch     record.Epoch  `json:"leaderEpoch"`
		Metadata        string        `json:"metadata"`
		CommitTimestamp int64         `json:"commitTimestamp"`
		TopicID         string        `json:"topicId,omitempty"`
	}
	membershipJSON struct {
		ProtocolType          string       `json:"protocolType"`
		Generation            int32        `json:"generation"`
		Protocol              *string      `json:"protocol"`
		Leader                *string      `json:"leader"`
		CurrentStateTimestamp int64        `json:"currentStateTimestamp"`
		Members               []memberJSON `json:"members"`
	}
	memberJSON struct {
		MemberID         string  `json:"memberId"`
		GroupInstanceID  *string `json:"groupInstanceId"`
		ClientID         string  `json:"clientId"`
		ClientHost       string  `json:"clientHost"`
		RebalanceTimeout int32   `json:"rebalanceTimeout"`
		SessionTimeout   int32   `json:"sessionTimeout"`
		Subscription     []byte  `json:"subscription"`
		Assignment       []byte  `json:"assignment"`
	}
)

func nullIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// entryJSON gives no value for a tombstone.
func entryJSON(e group.Entry) (key, value []byte) {
	name := offsetKeyJSON{Group: e.Group}
	if e.IsOffset {
		name.Topic, name.Partition = e.Topic, &e.Partition
	}
	key, _ = json.Marshal(name) // these types always encode
	if o := e.Offset; o != nil {
		shown := offsetJSON{Offset: o.Offset, LeaderEpoch: o.LeaderEpoch, Metadata: o.Metadata, CommitTimestamp: o.CommittedMs}
		if !o.TopicID.IsZero() {
			shown.TopicID = o.TopicID.String()
		}
		value, _ = json.Marshal(shown)
	}
	if g := e.Membership; g != nil {
		shown := membershipJSON{g.ProtocolType, int32(g.Generation), nullIfEmpty(g.Protocol), nullIfEmpty(g.Leader), g.ChangedMs, []memberJSON{}}
		for _, m := range g.Members {
			shown.Members = append(shown.Members, memberJSON{
				m.MemberID, nullIfEmpty(m.InstanceID), m.ClientID, m.ClientHost, m.RebalanceTimeoutMs, m.SessionTimeoutMs, m.Subscription, m.Assignment,
			})
		}
		value, _ = json.Marshal(shown)
	}
	return key, value
}

// dumpGroupRecord is dump-log's --offsets-decoder.
func dumpGroupRecord(r record.Record) (string, error) {
	e, err := group.Decode(r.Key, r.Value)
	if err != nil {
		return "", err
	}
	key, value := entryJSON(e)
	payload := "<DELETE>"
	if value != nil {
		payload = fmt.Sprintf(`{"version":"%d","data":%s}`, e.ValueVersion, value)
	}
	return fmt.Sprintf(` key: {"type":"%d","data":%s} payload: %s`, e.KeyVersion, key, payload), nil
}

// recordFormat adds a record's text to out.
type recordFormat func(out []byte, r *client.Incoming) ([]byte, error)

// formatOfClass stands in for the --formatter of a class, whose package has changed over the
// years. It is nil for the default one.
func formatOfClass(class string) (recordFormat, error) {
	switch class = strings.TrimSpace(class); class[strings.LastIndexAny(class, ".$")+1:] {
	case "", "DefaultMessageFormatter":
		return nil, nil
	case "OffsetsMessageFormatter":
		return groupRecordFormat(true), nil
	case "GroupMetadataMessageFormatter":
		return groupRecordFormat(false), nil
	}
	return nil, fmt.Errorf("Cannot load the Java class %s. The formatters are DefaultMessageFormatter, OffsetsMessageFormatter and GroupMetadataMessageFormatter.", excerpt(class))
}

// groupRecordFormat prints either the offsets or the memberships, one to a line.
func groupRecordFormat(offsets bool) recordFormat {
	return func(out []byte, r *client.Incoming) ([]byte, error) {
		e, err := group.Decode(r.Key, r.Value)
		if err != nil {
			return out, fmt.Errorf("Cannot format offset %d of %s: %w", r.Offset, r.TopicPartition, err)
		} else if e.IsOffset != offsets {
			return out, nil
		}
		key, value := entryJSON(e)
		out = fmt.Appendf(out, `{"key":{"type":%d,"data":%s},"value":`, e.KeyVersion, key)
		if value == nil {
			return append(out, "null}\n"...), nil
		}
		return fmt.Appendf(out, `{"version":%d,"data":%s}}`+"\n", e.ValueVersion, value), nil
	}
}
