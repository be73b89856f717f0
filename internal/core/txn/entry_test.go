package txn

import (
	"encoding/hex"
	"reflect"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func TestRecordsHaveKafkasLayout(t *testing.T) {
	entry := Entry{"w", &State{
		Producer: record.Producer{ID: 7, Epoch: 2}, Previous: record.Producer{ID: 7, Epoch: 1}, TimeoutMs: 256, Phase: Ongoing,
		Partitions: []proto.TopicPartition{{Topic: "a"}, {Topic: "a", Partition: 3}, {Topic: "b", Partition: 1}},
		UpdatedMs:  9, StartedMs: 8,
	}}
	want := strings.ReplaceAll("0001 0000000000000007 0002 00000100 01"+
		" 03 0261 03 00000000 00000003 00 0262 02 00000001 00"+
		" 0000000000000009 0000000000000008 02 00 08 0000000000000007 04 02 0001", " ", "")
	r := entry.record()
	if key, value := hex.EncodeToString(r.Key), hex.EncodeToString(r.Value); key != "0000000177" || value != want {
		t.Errorf("got key %s and value %s, want the value %s", key, value, want)
	}
	if got, err := Decode(r.Key, r.Value); err != nil || !reflect.DeepEqual(got, entry) {
		t.Errorf("decoded %+v, %v", got.State, err)
	}
	for n := range len(r.Value) {
		if _, err := Decode(r.Key, r.Value[:n]); err == nil {
			t.Errorf("a value cut to %d bytes was read", n)
		}
	}
	r.Value[1] = 2
	if _, err := Decode(r.Key, r.Value); err == nil {
		t.Error("a later version was read")
	}
}
