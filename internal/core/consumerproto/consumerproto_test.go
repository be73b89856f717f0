package consumerproto_test

import (
	"bytes"
	"encoding/hex"
	"reflect"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Laid out by hand from Kafka's ConsumerProtocolSubscription.json and ConsumerProtocolAssignment.json.
const (
	topicsAndData = " 00000002 0001 61 0001 62  ffffffff"
	partitions    = " 00000002 0001 61 00000002 00000000 00000002  0001 62 00000001 00000001"
	kafkaGo       = "0001" + topicsAndData // which lacks the partitions of version 1
)

var owned = []proto.TopicPartition{{Topic: "a"}, {Topic: "a", Partition: 2}, {Topic: "b", Partition: 1}}

func fromHex(t *testing.T, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEachVersionOfASubscription(t *testing.T) {
	topics := []string{"a", "b"}
	for text, want := range map[string]consumerproto.Subscription{
		"0000" + topicsAndData:                                   {Topics: topics, Generation: -1},
		"0001" + topicsAndData + partitions:                      {Version: 1, Topics: topics, Owned: owned, Generation: -1},
		"0002" + topicsAndData + partitions + "00000007":         {Version: 2, Topics: topics, Owned: owned, Generation: 7},
		"0003" + topicsAndData + partitions + "00000007 0001 72": {Version: 3, Topics: topics, Owned: owned, Generation: 7, Rack: "r"},
		"0003 00000000 00000001 09 00000000 ffffffff ffff":       {Version: 3, UserData: []byte{9}, Generation: -1},
	} {
		data := fromHex(t, text)
		if got, err := consumerproto.DecodeSubscription(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s decodes to %+v, %v", text, got, err)
		}
		if got := want.Encode(); !bytes.Equal(got, data) {
			t.Errorf("%+v encodes to %x", want, got)
		}
		for cut := range data {
			if _, err := consumerproto.DecodeSubscription(data[:cut]); err == nil && !bytes.Equal(data[:cut], fromHex(t, kafkaGo)) {
				t.Errorf("%x was accepted", data[:cut])
			}
		}
	}
}

func TestVersionZeroUnderTheNumberOne(t *testing.T) {
	want := consumerproto.Subscription{Topics: []string{"a", "b"}, Generation: -1}
	if got, err := consumerproto.DecodeSubscription(fromHex(t, kafkaGo)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTopicsAreReadWhateverFollows(t *testing.T) {
	for _, text := range []string{kafkaGo, "0003" + topicsAndData, "0002" + topicsAndData + "0badcafe"} {
		if got, err := consumerproto.DecodeTopics(fromHex(t, text)); err != nil || !reflect.DeepEqual(got, []string{"a", "b"}) {
			t.Errorf("%s gives %v, %v", text, got, err)
		}
	}
	if got, err := consumerproto.DecodeTopics(fromHex(t, "0000 00000002 0001 61")); err == nil {
		t.Errorf("half a list gives %v", got)
	}
}

func TestALaterVersionIsReadAsFarAsItIsKnown(t *testing.T) {
	s, err := consumerproto.DecodeSubscription(fromHex(t, "0009"+topicsAndData+partitions+"00000007 ffff  0badcafe"))
	if err != nil || s.Generation != 7 || !reflect.DeepEqual(s.Owned, owned) {
		t.Errorf("got %+v, %v", s, err)
	}
	a, err := consumerproto.DecodeAssignment(fromHex(t, "0009"+partitions+"ffffffff  0badcafe"))
	if err != nil || !reflect.DeepEqual(a.Partitions, owned) {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestAnAssignment(t *testing.T) {
	shuffled := consumerproto.Assignment{Version: 3, Partitions: []proto.TopicPartition{owned[1], owned[2], owned[0]}}
	if got := shuffled.Encode(); !bytes.Equal(got, fromHex(t, "0003"+partitions+"ffffffff")) {
		t.Errorf("encodes to %x", got)
	}
	if got, err := consumerproto.DecodeAssignment(nil); err != nil || len(got.Partitions) > 0 {
		t.Errorf("no bytes give %+v, %v", got, err)
	}
	for _, bad := range []string{"ffff 00000000 ffffffff", "0000 7fffffff", "0000" + partitions} {
		if _, err := consumerproto.DecodeAssignment(fromHex(t, bad)); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

// kmsg is generated from Kafka's definitions, and is what franz-go's members speak.
func TestAnotherClientsCodecAgrees(t *testing.T) {
	for version := range int16(consumerproto.LatestVersion + 1) {
		ours := consumerproto.Subscription{Version: version, Topics: []string{"a", "b"}, UserData: []byte{1}, Owned: owned, Generation: 7, Rack: "r"}
		theirs := kmsg.ConsumerMemberMetadata{
			Version: version, Topics: ours.Topics, UserData: ours.UserData, Generation: 7, Rack: &ours.Rack,
			OwnedPartitions: []kmsg.ConsumerMemberMetadataOwnedPartition{{Topic: "a", Partitions: []int32{0, 2}}, {Topic: "b", Partitions: []int32{1}}},
		}
		if got, want := ours.Encode(), theirs.AppendTo(nil); !bytes.Equal(got, want) {
			t.Errorf("subscription: got %x, want %x", got, want)
		}
		share := kmsg.ConsumerMemberAssignment{
			Version: version,
			Topics:  []kmsg.ConsumerMemberAssignmentTopic{{Topic: "a", Partitions: []int32{0, 2}}, {Topic: "b", Partitions: []int32{1}}},
		}
		if got, want := (consumerproto.Assignment{Version: version, Partitions: owned}).Encode(), share.AppendTo(nil); !bytes.Equal(got, want) {
			t.Errorf("assignment: got %x, want %x", got, want)
		}
	}
}
