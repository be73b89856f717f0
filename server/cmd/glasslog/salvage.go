package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

type salvage struct {
	dir        string
	partitions []string
	dryRun     bool
}

func salvageCommand() *cobra.Command {
	var s salvage
	command := &cobra.Command{
		Use:   "salvage --data DIR",
		Short: "Cut damaged records out of a stopped node's logs, and keep the rest",
		Long: `Cut damaged records out of a stopped node's logs, and keep the rest at their offsets.
What is cut out goes to a .damaged file beside its segment.

Use it only when no other replica has those records: a running node repairs itself from one that does.`,
		Args: noArguments,
		RunE: action(func([]string) error { return withStoppedNode(s.dir, s.run) }),
	}
	command.Flags().StringVar(&s.dir, "data", "", "the node's data `DIR`ectory (required)")
	command.Flags().StringArrayVar(&s.partitions, "partition", nil, "only this `TOPIC-N`; may be repeated")
	command.Flags().BoolVar(&s.dryRun, "dry-run", false, "change nothing, and exit with 1 if there is damage")
	cobra.CheckErr(command.MarkFlagRequired("data"))
	return command
}

func (s *salvage) run(dir *datadir.Dir) error {
	files := dir.FS
	for _, name := range s.partitions {
		if _, err := files.List(name); err != nil {
			return fmt.Errorf("--partition %s: give the name of a partition's directory, such as orders-0: %w", name, err)
		}
	}
	wanted := func(tp proto.TopicPartition) bool {
		return len(s.partitions) == 0 || slices.Contains(s.partitions, tp.String())
	}
	places := 0
	logs, err := broker.Salvage(files, wanted, !s.dryRun, func(loss log.Loss) {
		places++
		fmt.Println(describeLoss(loss))
	})
	if err != nil {
		return err
	}
	fmt.Printf("Partitions read: %d. Damaged places: %d.\n", logs, places)
	if places > 0 && s.dryRun {
		return errors.New("there is damage, and nothing was changed")
	}
	return nil
}

func describeLoss(loss log.Loss) string {
	offsets := fmt.Sprintf("offsets %d to %d", loss.From, loss.To-1)
	if loss.To == record.NoOffset {
		offsets = fmt.Sprintf("offsets from %d on", loss.From)
	}
	switch {
	case loss.Shifted:
		return fmt.Sprintf("%s: a batch among %s has moved within a gap that compaction left. No record is lost.", loss.File, offsets)
	case loss.Bytes == 0:
		return fmt.Sprintf("%s: %s are missing.", loss.File, offsets)
	}
	text := fmt.Sprintf("%s: %s are damaged (%d bytes at byte %d).", loss.File, offsets, loss.Bytes, loss.Pos)
	switch {
	case loss.Kept == "":
		return text
	case loss.Marker:
		return text + " It is a transaction's marker, and was restored. The old bytes are in " + loss.Kept
	}
	return text + " Moved to " + loss.Kept
}
