package node

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/server/internal/metrics"
)

func sightWith(freeMiB int64, change func(*sight)) sight {
	s := sight{State: metrics.State{
		Ready:         true,
		KeepsHeadroom: true,
		Disk:          disk.Space{Path: "/d", Total: 10_000 << 20, Free: freeMiB << 20},
		Broker:        &metrics.Broker{Health: broker.Health{Standing: broker.InService}},
	}}
	if change != nil {
		change(&s)
	}
	return s
}

func recoveringSight(s *sight) {
	s.Ready, s.BytesRead = false, 3<<20
	s.Broker.Standing, s.Broker.OpenLogs, s.Broker.OpeningLogs = broker.Recovering, 30, 70
}

func movingSight(s *sight) { s.Broker.Moving, s.Broker.ToCopy = 2, 5<<20 }

func TestLastingConditionsAreRepeatedAndTheirEndsLogged(t *testing.T) {
	var said []string
	start := time.Unix(0, 0)
	n := newNotices(func(level slog.Level, message string, args ...any) {
		said = append(said, fmt.Sprint(level, " ", message, " ", args))
	}, start)
	for _, step := range []struct {
		second int
		seen   sight
		want   string
	}{
		{0, sightWith(5000, recoveringSight), ""},
		{10, sightWith(5000, recoveringSight), "INFO recovering logs [opened 30 of 100 read_bytes 3145728]"},
		{15, sightWith(5000, recoveringSight), ""},
		{20, sightWith(5000, func(s *sight) { s.Ready, s.unready = false, errors.New("why") }), "WARN not ready [cause why]"},
		{25, sightWith(5000, nil), "INFO ready"},
		{30, sightWith(5000, movingSight), "INFO moving partitions [partitions 2 remaining_bytes 5242880]"},
		{40, sightWith(1128, nil), ""},
		{45, sightWith(1127, nil), "WARN the disk is filling"},
		{50, sightWith(1000, nil), ""},
		{105, sightWith(1000, nil), "WARN the disk is filling"},
		{110, sightWith(128, nil), "ERROR the disk is full: writes are refused"},
		{115, sightWith(128, func(s *sight) { s.KeepsHeadroom = false }), "WARN the disk is filling"},
		{120, sightWith(0, func(s *sight) { s.Broker, s.KeepsHeadroom = nil, false }), "ERROR the disk is full: the node will halt"},
		{125, sightWith(5000, nil), "INFO the disk has room again"},
		{300, sightWith(0, func(s *sight) { s.Disk.Total, s.Disk.Free = -1, -1 }), ""},
	} {
		said = nil
		n.review(step.seen, start.Add(time.Duration(step.second)*time.Second))
		if got := strings.Join(said, "\n"); len(said) != min(len(step.want), 1) || !strings.HasPrefix(got, step.want) {
			t.Errorf("at %d s: %q, want %q", step.second, got, step.want)
		}
	}
}

func TestRemarks(t *testing.T) {
	seen := sightWith(228, func(s *sight) { recoveringSight(s); movingSight(s) })
	if got, want := seen.remarks(), []string{
		"recovery has read 3.0 MiB",
		"moving 2 of the partitions that it leads, with about 5.0 MiB left to copy",
		"the disk is filling: 100.0 MiB of 10000.0 MiB can still be written",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
