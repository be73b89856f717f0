package group

import (
	"encoding/hex"
	"reflect"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// The bytes are spelled out from Kafka's schemas, field by field.
func TestRecordsHaveKafkasLayout(t *testing.T) {
	partition := proto.TopicPartition{Topic: "t", Partition: 2}
	offset := &Offset{Offset: 5, LeaderEpoch: -1, Metadata: "m", CommittedMs: 9, TopicID: proto.UUID{15: 7}}
	membership := &Membership{ProtocolType: "c", Generation: 3, Protocol: "r", Leader: "a", ChangedMs: 9, Members: []Member{{
		MemberName: proto.MemberName{MemberID: "a"}, ClientID: "c", ClientHost: "/h",
		RebalanceTimeoutMs: 1, SessionTimeoutMs: 2, Subscription: []byte{0xaa}, Assignment: []byte{0xbb},
	}}}
	const offsetKey, groupKey = "0001 000167 000174 00000002", "0002 000167"
	for _, c := range []struct {
		record     record.Record
		key, value string
		entry      Entry
	}{
		{offsetRecord("g", partition, offset), offsetKey,
			"0004 0000000000000005 ffffffff 026d 0000000000000009 01 00 10 00000000000000000000000000000007",
			Entry{Group: "g", IsOffset: true, TopicPartition: partition, KeyVersion: 1, ValueVersion: 4, Offset: offset}},
		{offsetRecord("g", partition, nil), offsetKey, "", Entry{Group: "g", IsOffset: true, TopicPartition: partition, KeyVersion: 1}},
		{groupRecord("g", membership), groupKey,
			"0003 000163 00000003 000172 000161 0000000000000009 00000001 000161 ffff 000163 00022f68 00000001 00000002 00000001aa 00000001bb",
			Entry{Group: "g", KeyVersion: 2, ValueVersion: 3, Membership: membership}},
		{groupRecord("g", nil), groupKey, "", Entry{Group: "g", KeyVersion: 2}},
	} {
		key, value := c.record.Key, c.record.Value
		if got, want := hex.EncodeToString(key)+"/"+hex.EncodeToString(value), strings.ReplaceAll(c.key+"/"+c.value, " ", ""); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if got, err := Decode(key, value); err != nil || !reflect.DeepEqual(got, c.entry) {
			t.Errorf("decoded %+v, %v; want %+v", got, err, c.entry)
		}
		for n := range key {
			if _, err := Decode(key[:n], value); err == nil {
				t.Errorf("%s: a key cut to %d bytes was read", c.key, n)
			}
		}
		for n := range value {
			if _, err := Decode(key, value[:n]); err == nil {
				t.Errorf("%s: a value cut to %d bytes was read", c.key, n)
			}
		}
	}
}

func TestDecodeNamesWhatItCannotRead(t *testing.T) {
	if _, err := Decode([]byte{0, 3, 0, 0}, nil); err == nil || !strings.Contains(err.Error(), "type 3") {
		t.Errorf("a key of the newer protocol: %v", err)
	}
	if _, err := Decode(groupRecord("g", nil).Key, []byte{0, 9}); err == nil || !strings.Contains(err.Error(), "version 9") {
		t.Errorf("a value from the future: %v", err)
	}
}
