package backup

import (
	"bytes"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// The checksum is made to fit, or no input would get past it. Check and Restore must agree.
func FuzzBackup(f *testing.F) {
	id := proto.PartitionID{TopicID: proto.UUID{1}}
	f.Add(recordsName(id, 0), []byte{}, []byte(`{"topics":[{"name":"t","id":"`+id.TopicID.String()+
		`","settings":{"retention.ms":"1"},"partitions":[{"start":1,"end":2,"leader_epoch":0,"replicas":3}]}],"brokers":[{"id":1}]}`))
	f.Add("records/../0/x", []byte{1}, []byte(`{"topics":[{"name":"../t","partitions":[{}]}]}`))
	f.Fuzz(func(t *testing.T, name string, batches, manifest []byte) {
		var file bytes.Buffer
		a, err := newArchiveWriter(&file)
		if err != nil || a.add(name, batches) != nil || a.add(manifestName, manifest) != nil || a.add(sumName, sumText(a.sum)) != nil {
			return
		}
		_, checked := Check(bytes.NewReader(file.Bytes()))
		target := Target{Node: proto.Node{ID: 1}, Others: []proto.Node{{ID: 2}}}
		if _, restored := Restore(&file, disk.NewMemory().Mount(), target, loop.NewRandom()); (checked == nil) != (restored == nil) {
			t.Fatalf("Check gave %v, and Restore %v", checked, restored)
		}
	})
}
