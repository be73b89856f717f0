package log

import (
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestListFindsOnlyPartitions(t *testing.T) {
	r := newRig(t, small, Options{})
	files := r.disk.Mount()
	for _, name := range []string{"a-b-10", "a-b-2", "__metadata", "lost+found", "a-01", "-1", "7", "a b-1", "a-+1", "to-delete"} {
		r.must(files.Mkdir(name))
	}
	r.put("file-0", nil)
	found, err := List(files)
	r.must(err)
	want := []Found{
		{TopicPartition: proto.TopicPartition{Topic: "a-b", Partition: 2}},
		{TopicPartition: proto.TopicPartition{Topic: "a-b", Partition: 10}},
		{orders, ordersID},
	}
	if entries, _ := files.List("."); !slices.Equal(found, want) || len(entries) != 12 {
		t.Fatalf("found %v and left %v", found, entries)
	}
}

func TestSetAsideKeepsEachCopy(t *testing.T) {
	r := newRig(t, small, Options{})
	var names []string
	for count := 1; count <= 2; count++ {
		r.add(count)
		r.close()
		name, err := SetAside(r.disk.Mount(), Found{orders, ordersID})
		r.must(err)
		names = append(names, name)
		r.disk.PowerCut(nil)
		if found, err := List(r.disk.Mount()); err != nil || len(found) != 0 {
			t.Fatalf("found %v, %v", found, err)
		}
		r.must(r.open())
	}
	for i, name := range names {
		if got := len(r.file(name + "/00000000000000000000.log")); got != (i+1)*unit {
			t.Errorf("%s holds %d bytes", name, got)
		}
	}
}

func TestTopicID(t *testing.T) {
	for text, wantError := range map[string]string{
		"\uFEFFversion: 0 \r\n\r\ntopic_id: " + ordersID.String() + "\r\n": "",
		"version: 0\ntopic_id: " + proto.UUID{2, 3, 4}.String():            "belongs to the topic with id",
		"version: 1\ntopic_id: " + ordersID.String():                       "",
		"version: 0\ntopic_id: short":                                      "",
	} {
		r := newRig(t, small, Options{})
		r.put(orders.String()+topicIDFile, []byte(text))
		if err := r.open(); (err == nil) != (wantError == "") || err != nil && !strings.Contains(err.Error(), wantError) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
