package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
)

// The limit is what no broker can beat: the records' bytes, through a loopback socket into a file.
// The sender says how many bytes are coming, and the receiver answers with how many it has stored.

const chunkSize = 256 << 10

// startLimit returns a function that takes a number of records through.
func startLimit(t *trial) (pass func(records int) error, err error) {
	addresses, err := t.reserveAddresses(1)
	if err != nil {
		return nil, err
	}
	receiver, err := t.startRole("receiver", filepath.Join(t.scratch, "received"), addresses[0], fmt.Sprint(t.system.syncs))
	if err != nil {
		return nil, err
	}
	window := 0
	if t.system.syncs {
		window = max(t.window*recordSize, chunkSize)
	}
	sender, err := t.startRole("sender", addresses[0], fmt.Sprint(window))
	if err != nil {
		return nil, err
	}
	t.counted = append(t.counted, receiver.process, sender.process)
	return func(records int) error {
		_, err := fmt.Fprintln(sender.orders, records*recordSize)
		return errors.Join(err, sender.await())
	}, nil
}

// sendBytes sends each amount that it is told to, with at most a window unacknowledged unless that is 0.
func sendBytes(address, windowText string) error {
	window, err := strconv.ParseInt(windowText, 10, 64)
	if err != nil {
		return err
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	for {
		answer()
		var amount int64
		if _, err := fmt.Scanln(&amount); err != nil {
			return err
		}
		if err := sendAmount(conn, amount, window); err != nil {
			return err
		}
	}
}

func sendAmount(conn net.Conn, amount, window int64) error {
	err := binary.Write(conn, binary.BigEndian, amount)
	for sent, stored := int64(0), int64(0); stored < amount && err == nil; {
		size := min(chunkSize, amount-sent)
		if size == 0 || window > 0 && sent+size-stored > window {
			err = binary.Read(conn, binary.BigEndian, &stored)
			continue
		}
		_, err = conn.Write(noise[sent%(noiseSize-chunkSize):][:size])
		sent += size
	}
	return err
}

func receiveBytes(path, address string, syncs bool) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	answer()
	conn, err := listener.Accept()
	for err == nil {
		err = receiveAmount(conn, file, syncs)
	}
	return err
}

// receiveAmount acknowledges once, at the end. If it syncs, it does so as a broker would: one fsync
// after another, each for all that has been written, and acknowledged while more arrives.
func receiveAmount(conn net.Conn, file *os.File, syncs bool) error {
	var amount int64
	if err := binary.Read(conn, binary.BigEndian, &amount); err != nil {
		return err
	}
	var written atomic.Int64
	grown, synced := make(chan struct{}, 1), make(chan error, 1)
	if syncs {
		go func() { synced <- syncAndAcknowledge(conn, file, amount, &written, grown) }()
	}
	buffer := make([]byte, chunkSize)
	for written.Load() < amount {
		n, err := conn.Read(buffer)
		if err != nil {
			return err
		}
		if _, err := file.Write(buffer[:n]); err != nil {
			return err
		}
		written.Add(int64(n))
		select {
		case grown <- struct{}{}:
		default:
		}
	}
	if syncs {
		return <-synced
	}
	return binary.Write(conn, binary.BigEndian, amount)
}

func syncAndAcknowledge(conn io.WriteCloser, file *os.File, amount int64, written *atomic.Int64, grown <-chan struct{}) error {
	for stored := int64(0); stored < amount; {
		<-grown
		stored = written.Load()
		if err := file.Sync(); err != nil {
			conn.Close() // or both ends would wait for ever
			return err
		}
		if err := binary.Write(conn, binary.BigEndian, stored); err != nil {
			return err
		}
	}
	return nil
}
