//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/sim/audit"
)

const (
	pollInterval = 200 * time.Millisecond
	// The small disk has room for several times what a run writes.
	volumeBase, volumePerFault = 32 << 20, 1 << 20
)

// run ends at its first failure, which is the cause of ctx.
type run struct {
	options
	ctx     context.Context
	fail    context.CancelCauseFunc
	random  *rand.Rand // for faults alone, so that the seed fixes them
	cluster *cluster
	admin   *kgo.Client
	journal *journal
	trouble *log.Logger // the errors that clients outlast

	// One node lives on a disk that can be filled. The others' syncs reach a real one.
	volume   *volume
	onVolume *node
}

func violation(rule audit.Rule, format string, args ...any) error {
	return &audit.Violation{Rule: rule, Detail: fmt.Sprintf(format, args...)}
}

// torture keeps its directory only after a violation.
func torture(ctx context.Context, o options) (err error) {
	dir, err := os.MkdirTemp("", "glasslog-torture-")
	if err != nil {
		return err
	}
	violated := func() bool { return errors.As(err, new(*audit.Violation)) }
	defer func() {
		if violated() {
			fmt.Println("The logs and the nodes' data are in", dir)
		} else {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	clientLog, err := os.Create(filepath.Join(dir, "clients.log"))
	if err != nil {
		return err
	}
	defer clientLog.Close()
	r := &run{options: o, random: rand.New(rand.NewPCG(o.seed, 0)), journal: newJournal(), trouble: log.New(clientLog, "", log.Flags())}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	defer r.fail(nil)
	if o.fillsDisk() {
		if r.volume, err = mountVolume(filepath.Join(dir, "volume"), volumeBase+volumePerFault*int64(o.faults)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, r.volume.unmount(violated())) }()
	}
	if r.cluster, err = newCluster(o.binary, dir, r.fail); err != nil {
		return err
	}
	defer r.cluster.close()
	if r.volume != nil {
		r.onVolume = r.someNodes(1)[0]
		r.onVolume.dir = filepath.Join(r.volume.path, filepath.Base(r.onVolume.dir))
	}
	log.Printf("seed %d, %d faults, in %s", o.seed, o.faults, dir)
	r.play()
	return context.Cause(r.ctx)
}

func (r *run) play() {
	r.cluster.revive()
	r.admin = r.newClient(r.ctx)
	defer r.admin.Close()
	if r.until(r.createTopic); r.ctx.Err() != nil {
		return
	}
	stopReaders, stopWriters := r.startReaders(), r.startWriters()
	defer stopReaders()
	defer stopWriters()
	r.demandProgress()

	var deck []string // dealt out whole, so that a short run has every kind
	var slowest time.Duration
	injected := map[string]int{}
	for i := 0; i < r.faults && r.ctx.Err() == nil; i++ {
		if len(deck) == 0 {
			deck = slices.Clone(r.kinds)
			r.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		log.Printf("fault %d: %s", i+1, deck[0])
		faults[deck[0]](r)
		injected[deck[0]]++
		deck, slowest = deck[1:], max(slowest, r.demandProgress())
	}
	stopWriters()
	if figures := r.verify(); r.ctx.Err() == nil {
		fmt.Printf("PASS, seed %d: %s. The slowest recovery took %s.\n%s\n", r.seed, figures, slowest, describe(injected))
	}
}

func describe(injected map[string]int) string {
	var done, left []string
	for _, kind := range kindNames() {
		if injected[kind] == 0 {
			left = append(left, kind)
		} else {
			done = append(done, fmt.Sprint(injected[kind], " ", kind))
		}
	}
	text := "Faults: " + strings.Join(done, ", ") + "."
	if len(left) > 0 {
		text += "\nNOT run: " + strings.Join(left, ", ") + "."
	}
	return text
}

// demandProgress waits until every client has handled something sent from now on, on every
// partition, and all replicas are in sync. It returns how long that took.
func (r *run) demandProgress() time.Duration {
	began, mark := time.Now(), r.journal.latest()
	r.until(func() error {
		if n := r.onVolume; n != nil && n.mayFill.Load() && n.running() == nil {
			log.Printf("    %v halted on its full disk", n.id)
			n.mayFill.Store(false)
			r.cluster.revive()
		}
		if err := r.journal.passed(mark); err != nil {
			return err
		}
		return r.inSync()
	})
	if r.onVolume != nil {
		r.onVolume.mayFill.Store(false)
	}
	took := time.Since(began).Round(100 * time.Millisecond)
	if r.ctx.Err() == nil {
		log.Printf("    progress after %s", took)
	}
	return took
}

// until fails the run if check still has a complaint when patience runs out.
func (r *run) until(check func() error) {
	for deadline := time.Now().Add(r.patience); r.ctx.Err() == nil; sleep(r.ctx, pollInterval) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			broken, ok := errors.AsType[*audit.Violation](err)
			if !ok {
				broken = &audit.Violation{Rule: audit.Progress, Detail: err.Error()}
			}
			r.fail(violation(broken.Rule, "after %s, %s", r.patience, broken.Detail))
		}
	}
}

func sleep(ctx context.Context, span time.Duration) {
	select {
	case <-time.After(span):
	case <-ctx.Done():
	}
}

// createTopic also waits for every node, or the topic could not have its replicas.
func (r *run) createTopic() error {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: topic, NumPartitions: partitions, ReplicationFactor: nodeCount}}
	response, err := request.RequestWith(r.ctx, r.admin)
	if err != nil {
		return err
	}
	if err := kerr.ErrorForCode(response.Topics[0].ErrorCode); !errors.Is(err, kerr.TopicAlreadyExists) {
		return err
	}
	return nil
}

// inSync returns nil if every node says that every partition has a leader and a full ISR.
func (r *run) inSync() error {
	for i, seed := range r.admin.SeedBrokers() {
		id := r.cluster.nodes[i].id
		response, err := kmsg.NewPtrMetadataRequest().RequestWith(r.ctx, seed)
		if err != nil {
			return fmt.Errorf("%s does not answer: %w", id, err)
		}
		if len(response.Topics) == 0 {
			return fmt.Errorf("%s knows of no topic", id)
		}
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				if p.Leader < 0 || len(p.ISR) < nodeCount {
					return fmt.Errorf("%s says that %s-%d has leader %d and ISR %v", id, *t.Topic, p.Partition, p.Leader, p.ISR)
				}
			}
		}
	}
	return nil
}
