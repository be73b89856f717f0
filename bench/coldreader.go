package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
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

func evictSegments(dataDir, topic string) error {
	segments, err := fs.Glob(os.DirFS(dataDir), topic+"-*/*.log")
	for _, segment := range segments {
		err = errors.Join(err, evict(filepath.Join(dataDir, segment)))
	}
	return err
}

func evict(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	// The kernel keeps pages that are dirty.
	return errors.Join(f.Sync(), dropFromCache(f))
}
