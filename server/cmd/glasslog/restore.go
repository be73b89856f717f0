package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/backup"
	"github.com/glasslog/glasslog/server/internal/loop"
	"github.com/glasslog/glasslog/server/internal/node"
	"github.com/glasslog/glasslog/server/internal/osdisk"
)

type restore struct {
	file, dir string
	nodeID    int
	peers     []string
	dryRun    bool

	target backup.Target
}

func restoreCommand() *cobra.Command {
	var r restore
	command := &cobra.Command{
		Use:   "restore --file FILE --data DIR",
		Short: "Make the data directory of a new cluster from a backup, or check one",
		Long: `Make the data directory of a new cluster from a backup. That one node gets every record.
The others in --peers start on empty directories, and copy theirs from it.`,
		Args:    noArguments,
		PreRunE: func(*cobra.Command, []string) error { return r.parse() },
		RunE:    action(func([]string) error { return r.run() }),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&r.file, "file", "", "the backup `FILE`, or - for standard input (required)")
	flags.StringVar(&r.dir, "data", "", "an empty data `DIR`ectory, created if it is missing")
	flags.IntVar(&r.nodeID, "node-id", 0, "that node's id `N` (default 1)")
	flags.StringSliceVar(&r.peers, "peers", nil, "the new cluster's nodes, each a broker and a controller, as `ID@HOST:PORT,...`")
	flags.BoolVar(&r.dryRun, "dry-run", false, "only read the backup, and exit with 1 if it is cut off or damaged")
	cobra.CheckErr(command.MarkFlagRequired("file"))
	return command
}

func (r *restore) parse() error {
	if r.dryRun {
		return nil
	}
	peers, err := parsePeers(r.peers)
	if err != nil {
		return err
	}
	if err := node.CheckMembership(r.dir, r.nodeID, peers); err != nil {
		return err
	}
	self := max(r.nodeID, 1)
	r.target.Node = proto.Node{ID: proto.NodeID(self), Address: peers[self]}
	for _, id := range slices.Sorted(maps.Keys(peers)) {
		if id != self {
			r.target.Others = append(r.target.Others, proto.Node{ID: proto.NodeID(id), Address: peers[id]})
		}
	}
	return nil
}

func (r *restore) run() (err error) {
	file := os.Stdin
	if r.file != standardStream {
		if file, err = os.Open(r.file); err != nil {
			return err
		}
		defer file.Close()
	}
	if r.dryRun {
		manifest, err := backup.Check(bufio.NewReader(file))
		if err != nil {
			return fmt.Errorf("%s: %w", r.file, err)
		}
		fmt.Printf("The backup is complete: %s.\n", manifest.Summary())
		return nil
	}
	files, err := osdisk.Open(r.dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, files.(io.Closer).Close()) }()
	manifest, err := backup.Restore(bufio.NewReader(file), files, r.target, loop.NewRandom())
	if err != nil {
		return fmt.Errorf("%s was not restored to %s: %w", r.file, r.dir, err)
	}
	r.report(manifest)
	return nil
}

func (r *restore) report(manifest *backup.Manifest) {
	fmt.Printf("Restored %s.\n", manifest.Summary())
	var given []string
	for _, broker := range manifest.Brokers {
		for _, setting := range broker.StartUp.List() {
			given = append(given, setting.Name+"="+setting.Value)
		}
		for _, setting := range broker.Settings.List() {
			if !r.target.Has(broker.ID) {
				fmt.Printf("Left out, since there is no broker %d: its setting %s=%s\n", broker.ID, setting.Name, setting.Value)
			}
		}
	}
	fmt.Println("The brokers had these start-up settings. Give serve those that you chose:")
	for _, setting := range slices.Compact(slices.Sorted(slices.Values(given))) {
		fmt.Printf("    %s\n", setting)
	}
	fmt.Printf("Retention and compaction are paused until you remove the cluster default %s.\n", config.PauseSetting)
}
