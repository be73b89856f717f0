package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// cpuDuring runs work, and returns how long it took and the CPU time that each process used meanwhile.
func cpuDuring(processes []*process, work func() error) (elapsed time.Duration, used []time.Duration, err error) {
	used = make([]time.Duration, len(processes))
	read := func() error {
		for i, p := range processes {
			now, err := cpuTime(p.pid)
			if err != nil {
				return fmt.Errorf("reading the CPU time of process %d: %w", p.pid, err)
			}
			used[i] = now - used[i]
		}
		return nil
	}
	if err := read(); err != nil {
		return 0, nil, err
	}
	began := time.Now()
	if err := work(); err != nil {
		return 0, nil, err
	}
	elapsed = time.Since(began)
	return elapsed, used, read()
}

// Fields of /proc/PID/status.
const (
	peakResident = "VmHWM"
	resident     = "VmRSS"
)

// largestMemory returns the highest value of a field among the processes, in MB.
func largestMemory(processes []*process, field string) (largest float64, err error) {
	for _, p := range processes {
		kibibytes, err := procNumber(p.pid, "status", field)
		if err != nil {
			return 0, err
		}
		largest = max(largest, kibibytes*1024/1e6)
	}
	return largest, nil
}

func procNumber(pid int, file, field string) (float64, error) {
	path := fmt.Sprintf("/proc/%d/%s", pid, file)
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == field+":" {
			return strconv.ParseFloat(words[1], 64)
		}
	}
	return 0, fmt.Errorf("%s has no %s", path, field)
}
