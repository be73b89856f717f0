package server_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"reflect"
	"testing"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/glasslog/glasslog/server"
)

// This file is a client written from docs/protocol.md. It uses maps and none of our codecs.

type (
	object = map[string]any
	list   = []any
)

type connection struct {
	*testing.T
	socket net.Conn
}

func connect(t *testing.T, address string) connection {
	socket := must(net.Dial("tcp", address))(t)
	t.Cleanup(func() { socket.Close() })
	check(t, socket.SetDeadline(time.Now().Add(patience)))
	must(socket.Write([]byte("GLOG\x01")))(t)
	return connection{t, socket}
}

func (c connection) send(header object, batches []byte) {
	frame := append(must(msgpack.Marshal(header))(c), batches...)
	must(c.socket.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...)))(c)
}

func (c connection) receive() (header object, batches []byte) {
	var size uint32
	check(c, binary.Read(c.socket, binary.BigEndian, &size))
	frame := make([]byte, size)
	must(io.ReadFull(c.socket, frame))(c)
	rest := bytes.NewReader(frame)
	check(c, msgpack.NewDecoder(rest).Decode(&header))
	return header, frame[len(frame)-rest.Len():]
}

func (c connection) ask(api string, body object) any {
	c.send(object{"id": 1, "api": api, "body": body}, nil)
	header, _ := c.receive()
	return header["body"]
}

// at follows a path of field names and list indexes.
func at(value any, path ...any) any {
	for _, step := range path {
		if name, ok := step.(string); ok {
			value = value.(object)[name]
		} else {
			value = value.(list)[step.(int)]
		}
	}
	return value
}

// matches reports whether got has all that want has. Integers of any width are alike.
func matches(got, want any) bool {
	switch want := want.(type) {
	case object:
		fields, ok := got.(object)
		for name, value := range want {
			field, present := fields[name]
			ok = ok && present && matches(field, value)
		}
		return ok
	case list:
		items, ok := got.(list)
		for i := range want {
			ok = ok && i < len(items) && matches(items[i], want[i])
		}
		return ok && len(items) == len(want)
	case int:
		return fmt.Sprint(got) == fmt.Sprint(want)
	}
	return reflect.DeepEqual(got, want)
}

func (c connection) expect(got any, want object) {
	c.Helper()
	if !matches(got, want) {
		c.Fatalf("got  %v\nwant %v", got, want)
	}
}

// result asks about one item, and checks its result.
func (c connection) result(api, items string, item any, want object) any {
	c.Helper()
	response := c.ask(api, object{items: list{item}})
	c.expect(response, object{"error_code": 0, items: list{want}})
	return at(response, items, 0)
}

func TestRecordsWithOnlyMaps(t *testing.T) {
	c := connect(t, startReady(t, server.Options{}).Addrs()[0])
	c.expect(c.ask("metadata", object{"topics": list{"t"}, "auto_create": true}), object{
		"brokers": list{object{"id": 1, "address": c.socket.RemoteAddr().String()}},
		"topics":  list{object{"name": "t", "partitions": list{object{"leader": 1, "isr": list{1}, "elr": list{}}}}},
	})
	c.result("produce", "partitions", object{"topic": "t", "records": list{
		object{"key": "k", "value": "text", "timestamp": 1_900_000_000},
		object{"key": []byte{0xff}, "value": nil, "headers": list{object{"key": "h", "value": ""}}},
	}}, object{"error_code": 0, "base_offset": 0})
	c.result("fetch", "partitions", object{"topic": "t"}, object{"high_watermark": 2, "next_offset": 2, "records": list{
		object{"offset": 0, "timestamp": 1_900_000_000, "key": []byte("k"), "value": []byte("text"), "headers": list{}},
		object{"offset": 1, "key": []byte{0xff}, "value": nil, "headers": list{object{"key": "h", "value": []byte{}}}},
	}})
	c.result("list_offsets", "partitions", object{"topic": "t"}, object{"offset": 2})
	c.result("list_offsets", "partitions", object{"topic": "t", "timestamp": 1_900_000_001}, object{"offset": 1})
	c.result("offset_for_leader_epoch", "partitions", object{"topic": "t", "epoch": 0}, object{"end_offset": 2})
	c.result("fetch", "partitions", object{"topic": "t", "offset": 9}, object{"error_code": 1, "records": list{}})

	// A waiting fetch holds up nothing, and the write that follows it, which has no response, ends it.
	c.send(object{"id": 2, "api": "fetch", "body": object{"max_wait_ms": 60_000, "partitions": list{object{"topic": "t", "offset": 2}}}}, nil)
	c.expect(c.ask("produce", object{"acks": "all"}), object{"error_code": 42})
	c.send(object{"id": 3, "api": "produce", "body": object{"acks": 0, "partitions": list{object{"topic": "t", "records": list{object{"value": "late"}}}}}}, nil)
	header, _ := c.receive()
	c.expect(header, object{"id": 2, "api": "fetch", "body": object{"partitions": list{object{"records": list{object{"value": []byte("late")}}}}}})

	c.send(object{"id": 4, "api": "fetch", "raw": true, "body": object{"partitions": list{object{"topic": "t", "offset": 2}}}}, nil)
	header, batch := c.receive()
	c.expect(at(header, "body", "partitions", 0), object{"batch_size": len(batch)})
	for _, want := range []object{{"error_code": 0, "base_offset": 3}, {"error_code": 2, "base_offset": -1}} {
		c.send(object{"id": 5, "api": "produce", "body": object{"partitions": list{object{"topic": "t", "batch_size": len(batch)}}}}, batch)
		header, _ = c.receive()
		c.expect(at(header, "body", "partitions", 0), want)
		batch[len(batch)-2] ^= 1
	}
}

func TestAdministrationWithOnlyMaps(t *testing.T) {
	c := connect(t, startReady(t, server.Options{}).Addrs()[0])
	setting := object{"name": "max.message.bytes", "value": "100"}
	c.result("create_topics", "topics", object{"name": "t", "partitions": 2}, object{"error_code": 0, "partitions": 2, "replication_factor": 1})
	c.result("create_topics", "topics", object{"name": "t"}, object{"error_code": 36})
	c.result("create_partitions", "topics", object{"name": "t", "count": 3, "assignment": list{list{1}}}, object{"error_code": 0, "partitions": 3})
	c.result("alter_configs", "resources", object{"type": "topic", "name": "t", "set": list{setting}}, object{"error_code": 0})
	described := c.result("describe_configs", "resources", object{"type": "topic", "name": "t"}, object{"error_code": 0})
	found := false
	for _, entry := range at(described, "configs").(list) {
		found = found || matches(entry, setting) && at(entry, "source") == "DYNAMIC_TOPIC_CONFIG"
	}
	if !found {
		t.Errorf("no %v in %v", setting, described)
	}
	c.result("produce", "partitions", object{"topic": "t", "records": list{object{"value": make([]byte, 100)}}}, object{"error_code": 10})
	c.result("elect_leaders", "partitions", object{"topic": "t", "partition": 2}, object{"error_code": 84})
	c.result("delete_topics", "topics", "t", object{"error_code": 0})
	c.expect(c.ask("metadata", object{"all_topics": true}), object{"topics": list{}})
}
