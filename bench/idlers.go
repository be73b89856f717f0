package main

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	idlerCount = 1000
	// idlerFetchVersion is the last that has neither topic ids nor tagged fields.
	idlerFetchVersion = 11
)

// keepIdlers holds connections that each long-poll an empty partition, as a consumer with nothing to read does.
// It is ready once all have been answered, and ends if one is refused or closed.
func keepIdlers(address, topic string) error {
	answered, failed := make(chan struct{}, idlerCount), make(chan error, idlerCount)
	began := time.Now()
	for i := range idlerCount {
		go func() {
			// Real consumers do not poll in step.
			time.Sleep(time.Until(began.Add(fetchWait * time.Duration(i) / idlerCount)))
			failed <- idle(address, topic, int32(i%loadPartitions), answered)
		}()
	}
	for range idlerCount {
		select {
		case <-answered:
		case err := <-failed:
			return err
		}
	}
	answer()
	return <-failed
}

func idle(address, topic string, partition int32, answered chan<- struct{}) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.PartitionMaxBytes = partition, 1<<20
	request := kmsg.NewPtrFetchRequest()
	request.Version, request.MinBytes, request.MaxWaitMillis = idlerFetchVersion, 1, int32(fetchWait.Milliseconds())
	request.Topics = []kmsg.FetchRequestTopic{{Topic: topic, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}
	frame := kmsg.NewRequestFormatter(kmsg.FormatterClientID("idler")).AppendRequest(nil, request, 0)

	if err = fetchOnce(conn, frame); err == nil {
		answered <- struct{}{}
	}
	for err == nil {
		err = fetchOnce(conn, frame)
	}
	return err
}

func fetchOnce(conn net.Conn, frame []byte) error {
	if _, err := conn.Write(frame); err != nil {
		return err
	}
	var head struct{ Size, Correlation uint32 }
	if err := binary.Read(conn, binary.BigEndian, &head); err != nil {
		return err
	}
	body := make([]byte, head.Size-4)
	if _, err := io.ReadFull(conn, body); err != nil {
		return err
	}
	response := kmsg.FetchResponse{Version: idlerFetchVersion}
	err := errors.Join(response.ReadFrom(body), kerr.ErrorForCode(response.ErrorCode))
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			err = errors.Join(err, kerr.ErrorForCode(p.ErrorCode))
		}
	}
	return err
}
