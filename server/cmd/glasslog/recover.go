package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/loop"
	"github.com/glasslog/glasslog/server/internal/osdisk"
	"github.com/glasslog/glasslog/server/internal/recovery"
)

const (
	maxRecoveredBytes = 1 << 30
	knockTimeout      = 2 * time.Second
)

type recoverQuorum struct {
	dir, join string
	execute   bool
}

func recoverQuorumCommand() *cobra.Command {
	var r recoverQuorum
	command := &cobra.Command{
		Use:   "recover-quorum --data DIR",
		Short: "Make a new cluster from one controller, when most have lost their disks",
		Long: `Make a new cluster from one stopped controller, when most have lost their disks for good.
Without --execute it says what it would do and what may be lost, and changes nothing.

Every other data directory that is left is then brought in with --join. No record is deleted.`,
		Args: noArguments,
		RunE: action(func([]string) error { return withStoppedNode(r.dir, r.run) }),
	}
	command.Flags().StringVar(&r.dir, "data", "", "the node's data `DIR`ectory (required)")
	command.Flags().StringVar(&r.join, "join", "", "bring this directory into a recovered cluster, given a copy of the survivor's "+recovery.FileName+" as `FILE`")
	command.Flags().BoolVar(&r.execute, "execute", false, "do it")
	cobra.CheckErr(command.MarkFlagRequired("data"))
	return command
}

// withStoppedNode locks a data directory that exists for the time of work.
func withStoppedNode(path string, work func(*datadir.Dir) error) (err error) {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	files, err := osdisk.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, files.(io.Closer).Close()) }()
	dir, err := datadir.OpenExisting(files)
	if err != nil {
		return fmt.Errorf("--data %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	return work(dir)
}

func (r *recoverQuorum) run(dir *datadir.Dir) error {
	plan, err := r.plan(dir)
	if err != nil {
		return err
	}
	r.describe(dir.Node, plan)
	if !r.execute {
		fmt.Println("\nNothing was changed. Add --execute to do it.")
		return nil
	}
	if r.join == "" {
		if err := checkSilent(dir.Node, plan.Old.Seats); err != nil {
			return err
		}
	}
	if err := plan.Execute(); err != nil {
		return fmt.Errorf("%w; remove the cause and run this again", err)
	}
	fmt.Printf("\nThe directory now belongs to cluster %s.\n", plan.New.ClusterID)
	if r.join == "" {
		fmt.Printf("Before starting any node, give every other directory that is left --join with a copy of %s/%s.\n", r.dir, recovery.FileName)
		fmt.Printf("Retention and compaction are paused. Check the topics' settings, then remove the cluster default %s.\n", config.PauseSetting)
	}
	return nil
}

func (r *recoverQuorum) plan(dir *datadir.Dir) (plan *recovery.Plan, err error) {
	if r.join == "" {
		plan, err = recovery.Lead(dir, loop.NewRandom(), time.Now())
	} else {
		var recovered []byte
		if recovered, err = readRecovered(r.join); err != nil {
			return nil, fmt.Errorf("--join: %w", err)
		}
		plan, err = recovery.Join(dir, recovered)
	}
	if err != nil {
		return nil, fmt.Errorf("--data %s: %w", r.dir, err)
	}
	return plan, nil
}

func readRecovered(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxRecoveredBytes))
}

// checkSilent keeps the recovery from shutting out a majority that is alive.
func checkSilent(self proto.NodeID, controllers []proto.Node) error {
	for _, other := range controllers {
		if other.ID == self {
			continue
		}
		if conn, err := net.DialTimeout("tcp", other.Address, knockTimeout); err == nil {
			conn.Close()
			return fmt.Errorf("something is running at %s, the address of controller %d, so nothing was changed. "+
				"If most controllers still have their disks, start them instead; otherwise stop every node first", other.Address, other.ID)
		}
	}
	return nil
}

func (r *recoverQuorum) describe(self proto.NodeID, plan *recovery.Plan) {
	if old := plan.Old; old != nil {
		var voters []proto.NodeID
		for _, voter := range old.Voters {
			voters = append(voters, voter.ID)
		}
		slices.Sort(voters)
		fmt.Printf("Node %d has the metadata of cluster %s up to term %d, offset %d. The voters were %v.\n", self, old.ClusterID, old.Term, old.Offset, voters)
	}
	if r.join == "" {
		fmt.Printf("It becomes the only voter of a new cluster with %d topics. Of several survivors, use the one with the highest term and then offset.\n", len(plan.Image.Topics()))
		fmt.Println(`
What may be lost:
- Changes to topics, settings and replicas that this controller had not received.
- Records, group offsets and parts of transactions that no directory which is left had copied.
  Each partition waits for all of its replicas, and the longest log leads.`)
		listNames("- All of these partitions, unless another directory that is left has them:", plan.Absent)
	} else {
		fmt.Printf("Node %d joins the recovered cluster with its records.\n", self)
		fmt.Println("If that cluster has given these partitions leaders without this directory, records that only it has will be cut: copy it first.")
	}
	var strays []proto.TopicPartition
	for _, stray := range plan.Strays {
		strays = append(strays, stray.TopicPartition)
	}
	listNames("\nThe metadata does not place these logs here. They are renamed to *-stray, and are kept but not served:", strays)
}

// listNames has a line for each topic, of partitions that are in order.
func listNames(heading string, names []proto.TopicPartition) {
	for i, name := range names {
		if i == 0 {
			fmt.Print(heading)
		}
		if i == 0 || name.Topic != names[i-1].Topic {
			fmt.Printf("\n    %s:", name.Topic)
		}
		if fmt.Printf(" %d", name.Partition); i == len(names)-1 {
			fmt.Println()
		}
	}
}
