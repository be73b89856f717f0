package wire

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

type (
	object = map[string]any
	list   = []any
)

func pack(t testing.TB, value any) []byte {
	t.Helper()
	data, err := msgpack.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func framed(t testing.TB, api *proto.API, body any) []byte {
	t.Helper()
	frame, err := new(Encoder).Encode(Header{ID: 7, API: api.Name}, body, MaxRequestBytes)
	if err != nil {
		t.Fatal(err)
	}
	data := frame.Head[PrefixSize:]
	for _, batches := range frame.Batches {
		data = append(data, batches.Bytes...)
	}
	return data
}

func decodeRequest(data []byte) (proto.Request, error) {
	frame, err := Parse(data)
	if err != nil {
		return nil, err
	}
	return frame.Request(1234)
}

// fill gives every exported field a random value that is not zero, and every list two items.
func fill(v reflect.Value, random *rand.Rand) {
	switch v.Kind() {
	case reflect.Struct:
		for field, member := range v.Fields() {
			if field.IsExported() && field.Name != "Span" {
				fill(member, random)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), random)
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		}
		for i := range v.Len() {
			fill(v.Index(i), random)
		}
	case reflect.String:
		v.SetString(proto.NewUUID(random).String())
	case reflect.Bool:
		v.SetBool(true)
	default:
		if v.CanUint() {
			v.SetUint(random.Uint64()>>1 | 1)
		} else {
			v.SetInt(int64(random.Uint64() | 1))
		}
	}
}

func filledMessages(api *proto.API, random *rand.Rand) []any {
	messages := []any{api.NewRequest(), api.NewResponse()}
	for _, message := range messages {
		fill(reflect.ValueOf(message).Elem(), random)
	}
	return messages
}

func TestEveryFieldOfEveryMessageSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, api := range proto.APIs {
		for _, sent := range filledMessages(api, random) {
			frame, err := Parse(framed(t, api, sent))
			if err != nil || frame.Header != (Header{ID: 7, API: api.Name}) {
				t.Fatalf("%T: header %+v, %v", sent, frame.Header, err)
			}
			got := reflect.New(reflect.TypeOf(sent).Elem()).Interface()
			if err := newDecoder(frame.body, frame.batches).body(got); err != nil || !reflect.DeepEqual(got, sent) {
				t.Errorf("%T: %v\nsent %+v\n got %+v", sent, err, sent, got)
			}
		}
	}
}

func TestRawBatchesAreNotCopied(t *testing.T) {
	sent := &proto.ProduceRequest{Partitions: []proto.ProducePartition{{Batch: []byte("first")}, {Batch: []byte("second")}}}
	data := framed(t, sent.API(), sent)
	request, err := decodeRequest(data)
	if err != nil {
		t.Fatal(err)
	}
	first := request.(*proto.ProduceRequest).Partitions[0].Batch
	if &first[0] != &data[len(data)-len("firstsecond")] || cap(first) != len("first") {
		t.Errorf("the batch is a copy, or an append to it could reach its neighbour (cap %d)", cap(first))
	}
}

func TestOmittedNullAndUnknownFields(t *testing.T) {
	request, err := decodeRequest(pack(t, object{"api": "fetch", "later": list{1, object{"a": 2.5}}, "body": object{
		"min_bytes": nil, "max_wait_ms": 1e9, "partitions": list{object{"topic": []byte("t"), "offset": 5.0, "later": true}},
	}}))
	want := &proto.FetchRequest{MaxWaitMs: maxFetchWaitMs, MinBytes: 1, MaxBytes: 50 << 20, Partitions: []proto.FetchPartition{
		{TopicPartition: proto.TopicPartition{Topic: "t"}, Offset: 5, MaxBytes: 1 << 20},
	}}
	if err != nil || !reflect.DeepEqual(request, want) {
		t.Errorf("got %+v, %v", request, err)
	}
	request, err = decodeRequest(pack(t, object{"api": "produce"}))
	if err != nil || !reflect.DeepEqual(request, &proto.ProduceRequest{Acks: proto.AcksAll, TimeoutMs: 30_000}) {
		t.Errorf("got %+v, %v", request, err)
	}
}

func TestMalformedFramesNameTheCause(t *testing.T) {
	withBody := func(api string, body []byte) []byte {
		return pack(t, struct {
			API  string             `msgpack:"api"`
			Body msgpack.RawMessage `msgpack:"body"`
		}{api, body})
	}
	produce := func(partition object) []byte {
		return withBody("produce", pack(t, object{"partitions": list{partition}}))
	}
	topic := object{"type": "topic", "name": "t"}
	for want, data := range map[string][]byte{
		"the frame is empty":                    {},
		"expected a map, got a list":            {0x90},
		"expected a map, got a byte that":       {0xc1},
		"a field's name: expected a string":     {0x81, 1, 1},
		"body: the frame ends inside a value":   withBody("fetch", []byte{0xd3, 0}),
		"a list claims a length of 4294967295":  withBody("fetch", []byte{0xdd, 0xff, 0xff, 0xff, 0xff}),
		"a map claims a length of 65535":        withBody("fetch", []byte{0xde, 0xff, 0xff}),
		"bytes claims a length of 2147483648":   withBody("fetch", []byte{0xc6, 0x80, 0, 0, 0}),
		"an extension claims a length of 255":   withBody("fetch", []byte{0xc7, 0xff, 1}),
		"nested more than 32 deep":              withBody("fetch", append(bytes.Repeat([]byte{0x91}, 1<<20), 0)),
		`it has no "api"`:                       {0x80},
		`unknown api "Produce"`:                 withBody("Produce", []byte{0x80}),
		"id: -1 is out of range":                pack(t, object{"id": -1}),
		"acks: 65536 is out of range for int16": withBody("produce", pack(t, object{"acks": 65536})),
		"acks: expected a number, got a string": withBody("produce", pack(t, object{"acks": "all"})),
		"acks: expected an integer, got 0.5":    withBody("produce", pack(t, object{"acks": 0.5})),
		"18446744073709551615 is out of range":  withBody("produce", pack(t, object{"acks": uint64(math.MaxUint64)})),
		"partitions[0].records[1].value: expected a string or bytes, got a map": produce(
			object{"records": list{object{}, object{"value": object{}}}}),
		"records: the list is empty":            produce(object{"records": list{}}),
		"batch_size: it claims 9 bytes, but 0":  produce(object{"batch_size": 9}),
		"give either records or batch_size":     append(withBody("produce", slices.Concat([]byte("\x81\xaapartitions\x91\x82\xaabatch_size\x01\xa7records"), pack(t, list{object{}}))), 0),
		"3 bytes after the header belong to no": append(produce(object{}), 1, 2, 3),
		"a string of 32768 bytes":               produce(object{"topic": strings.Repeat("x", 1<<15)}),
		"a list of 250001 items":                withBody("metadata", pack(t, object{"topics": make([]string, maxListItems+1)})),
		`topic "t" is named twice`:              withBody("describe_configs", pack(t, object{"resources": list{topic, topic}})),
		"cluster_id: expected 16 bytes, got 1":  withBody("raft", pack(t, object{"cluster_id": "x"})),
	} {
		if _, err := decodeRequest(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSmallFrameCannotTakeMuchMemory(t *testing.T) {
	data := pack(t, object{"api": "produce", "body": object{"partitions": slices.Repeat(list{object{}}, maxListItems)}})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := decodeRequest(data)
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), "more memory") {
		t.Errorf("got %v", err)
	}
	if taken := after.TotalAlloc - before.TotalAlloc; taken > uint64(len(data)) {
		t.Errorf("refusing %d bytes took %d", len(data), taken)
	}
}

func TestDamagedFramesNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	refused := 0
	for _, api := range proto.APIs {
		messages := filledMessages(api, random)
		for _, message := range messages {
			whole := framed(t, api, message)
			for range 500 {
				data := bytes.Clone(whole)
				data[random.IntN(len(data))] = byte(random.Uint32())
				if random.IntN(4) == 0 {
					data = data[:random.IntN(len(data))]
				}
				frame, err := Parse(data)
				if err != nil {
					refused++
					continue
				}
				_, _ = frame.Request(0)
				_, _ = frame.Response(messages[0].(proto.Request))
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestResponsesThatDoNotFitAreRefused(t *testing.T) {
	produce := &proto.ProduceRequest{Partitions: make([]proto.ProducePartition, 1)}
	forward := &proto.ForwardRequest{DeleteTopics: &proto.DeleteTopicsRequest{Topics: []string{"t"}}}
	for _, c := range []struct {
		request proto.Request
		api     string
		body    object
		want    string
	}{
		{produce, "fetch", object{}, `a produce request was answered as "fetch"`},
		{produce, "produce", object{}, "0 results for 1 items"},
		{produce, "produce", object{"partitions": 1}, "partitions: expected a list"},
		{forward, "forward", object{}, "lacks the response"},
		{forward, "forward", object{"delete_topics": object{}}, "0 results for 1 items"},
		{&proto.MetadataRequest{}, "metadata", object{"topics": list{object{"partitions": list{object{"partition": 4}}}}}, "partition 4 in place 0"},
	} {
		frame, err := Parse(pack(t, object{"api": c.api, "body": c.body}))
		if err == nil {
			_, err = frame.Response(c.request)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func plainFetch(t *testing.T, batch []byte, from record.Offset) plainFetchResult {
	t.Helper()
	request := &proto.FetchRequest{Partitions: []proto.FetchPartition{{Offset: from}}}
	response := &proto.FetchResponse{Partitions: []proto.FetchResult{{Batches: proto.Batches{Bytes: batch}}}}
	plain, err := Plain(request, response, codec.All, MaxPlainBytes)
	if err != nil {
		t.Fatal(err)
	}
	return plain.Partitions[0]
}

func TestPlainRecordsKeepNullApartFromEmpty(t *testing.T) {
	request, err := decodeRequest(pack(t, object{"api": "produce", "body": object{"partitions": list{object{"records": list{
		object{"value": "skipped"},
		object{"key": "", "value": nil, "timestamp": 0},
		object{"value": []byte{0xff}, "headers": list{object{"key": "h", "value": "v"}, object{"key": "h"}}},
	}}}}}))
	if err != nil {
		t.Fatal(err)
	}
	partition := &request.(*proto.ProduceRequest).Partitions[0]
	if _, err := partition.Check(codec.All); err != nil {
		t.Fatal(err)
	}
	got := plainFetch(t, partition.Batch, 1)
	want := []fetchedRecord{
		{Offset: 1, Key: []byte{}},
		{Offset: 2, Timestamp: 1234, Value: []byte{0xff}, Headers: []plainHeader{{"h", []byte("v")}, {"h", nil}}},
	}
	if !reflect.DeepEqual(got.Records, want) || got.NextOffset != 3 {
		t.Errorf("got %#v, next %d", got.Records, got.NextOffset)
	}
	partition.Batch[len(partition.Batch)-1] ^= 1
	if got := plainFetch(t, partition.Batch, 1); got.Code != proto.CorruptMessage || got.NextOffset != 1 {
		t.Errorf("a damaged batch gave %+v", got)
	}
}

func TestPlainFetchOfCompressedBatchIsBounded(t *testing.T) {
	var builder record.Builder
	for range 20 {
		builder.Add(record.Record{Value: make([]byte, 1<<20)})
	}
	batch, err := builder.Build(record.Zstd, codec.All)
	if err != nil {
		t.Fatal(err)
	}
	first := plainFetch(t, batch, 0)
	rest := plainFetch(t, batch, first.NextOffset)
	if len(first.Records) != 16 || len(rest.Records) != 4 || rest.NextOffset != 20 {
		t.Errorf("got %d records, then %d up to %d", len(first.Records), len(rest.Records), rest.NextOffset)
	}

	// Asking again and again for a batch's last record must not keep a copy of it each time.
	request := &proto.FetchRequest{Partitions: slices.Repeat([]proto.FetchPartition{{Offset: 19}}, 2)}
	response := &proto.FetchResponse{Partitions: slices.Repeat([]proto.FetchResult{{Batches: proto.Batches{Bytes: batch}}}, 2)}
	plain, err := Plain(request, response, codec.All, MaxPlainBytes)
	if err != nil || len(plain.Partitions[0].Records) != 1 || len(plain.Partitions[1].Records) != 0 || plain.Partitions[1].NextOffset != 19 {
		t.Errorf("the second partition was unpacked too, or the first was not: %v", err)
	}
}
