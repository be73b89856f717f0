package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// readCold reads a load's topic from its start as fast as it can, again and again, each time from the disk.
func readCold(address, topic, dataDir, recordsText string) error {
	records, err := strconv.Atoi(recordsText)
	if err != nil {
		return err
	}
	if err := evictSegments(dataDir, topic); err != nil {
		return err
	}
	answer()
	for err == nil {
		err = errors.Join(readWhole(address, topic, records), evictSegments(dataDir, topic))
	}
	return err
}

func readWhole(address, topic string, records int) error {
	c, err := newFranzConsumer([]string{address}, topic)
	if err != nil {
		return err
	}
	defer c.close()
	var seen readBack
	for seen.total < records && err == nil {
		err = c.poll(context.Background(), seen.check)
	}
	return err
}

// readFiles reads a topic's segments from the disk at a steady rate, again and again, with no broker.
func readFiles(topic, dataDir, rateText string) error {
	megabytesPerSecond, err := strconv.ParseFloat(rateText, 64)
	if err != nil {
		return err
	}
	answer()
	s, chunks, buffer := schedule{time.Now(), time.Duration(chunkSize * 1e3 / megabytesPerSecond)}, 0, make([]byte, chunkSize)
	read := func(f *os.File) (err error) {
		for ; err == nil; chunks++ {
			nap(max(time.Until(s.due(chunks)), 0))
			if _, err = f.Read(buffer); errors.Is(err, io.EOF) {
				return nil
			}
		}
		return err
	}
	for err == nil {
		err = errors.Join(evictSegments(dataDir, topic), eachSegment(dataDir, topic, read))
	}
	return err
}

func evictSegments(dataDir, topic string) error {
	// The kernel keeps pages that are dirty.
	return eachSegment(dataDir, topic, func(f *os.File) error { return errors.Join(f.Sync(), dropFromCache(f)) })
}

func eachSegment(dataDir, topic string, use func(*os.File) error) error {
	segments, err := fs.Glob(os.DirFS(dataDir), topic+"-*/*.log")
	for i := 0; i < len(segments) && err == nil; i++ {
		var f *os.File
		if f, err = os.Open(filepath.Join(dataDir, segments[i])); err == nil {
			err = errors.Join(use(f), f.Close())
		}
	}
	return err
}
