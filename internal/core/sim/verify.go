package sim

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
	"github.com/glasslog/glasslog/internal/core/sim/world"
	"github.com/glasslog/glasslog/internal/core/view"
)

const restTimeout = 10 * time.Minute

func compileVerify(_ flags, args []string) (action, error) {
	if len(args) > 0 {
		return nil, errUsage
	}
	return func(l *Lab) error {
		c := l.cluster()
		if c.auditor == nil {
			return errors.New("lab verify needs lab audit at the start of the script")
		}
		// It acts through other commands, which the journal keeps. In a replay it then only looks.
		statement := l.journal.current
		for deadline := c.elapsed() + restTimeout; ; {
			repairs, unrest := c.repairs(), c.unrest()
			if repairs == "" && unrest == "" {
				break
			}
			if c.elapsed() >= deadline {
				return broken(&audit.Violation{Rule: audit.Progress, Detail: fmt.Sprintf("after %s, %s", restTimeout, cmp.Or(unrest, "a process keeps halting"))})
			}
			if err := l.perform(repairs + "lab wait 1s"); err != nil {
				return err
			}
		}
		l.journal.add(statement)
		l.journal.current = ""
		c.auditor.Verify(c.groups())
		return c.verdict()
	}, nil
}

// perform carries out commands on behalf of another.
func (l *Lab) perform(script string) error {
	statements, err := l.compile(script, MaxScriptBytes)
	for i := 0; i < len(statements) && err == nil; i++ {
		err = l.execute(statements[i])
	}
	if inner, ok := errors.AsType[*ScriptError](err); ok {
		return inner.Cause // its line is none of the script's
	}
	return err
}

// repairs are the commands that end every fault, stop the producers, and start all else.
func (c *cluster) repairs() (script string) {
	if !c.world.Whole() {
		script += "lab heal\n"
	}
	for _, a := range c.actors {
		name, node := a.machine.Name(), a.machine.Disk() != nil
		if node && a.machine.Drive() != (world.Drive{}) {
			script += "lab disk " + name + " --size 0 --speed 0 --latency 0s --repair\n"
		}
		if _, reads := a.program.(*consuming); !node && !reads {
			if a.affectedBy(event.Stop) {
				script += "lab stop " + name + "\n"
			}
		} else if !a.up() || a.frozen() {
			script += "lab start " + name + "\n"
		}
	}
	return script
}

// unrest says what has yet to happen before the cluster is at rest, or returns "".
func (c *cluster) unrest() string {
	for _, client := range c.clients {
		if _, reads := client.program.(*consuming); !reads && client.up() {
			return client.machine.Name() + " has not stopped"
		}
	}
	for _, n := range c.controllers {
		if n.state != view.Running || n.controller.Offset() < c.imageOffset {
			return n.machine.Name() + " has not caught up"
		}
	}
	for _, b := range c.brokers {
		if b.state != view.Running || !c.image.Active(b.node.ID) {
			return fmt.Sprintf("broker %d does not serve", b.node.ID)
		}
	}
	// A transaction whose marker or decision was lost can stay open for good.
	whole := c.auditor.Broken() == 0
	for _, topic := range c.image.Topics() {
		for number := range topic.Partitions {
			p, _ := c.partition(proto.TopicPartition{Topic: topic.Name, Partition: int32(number)})
			if why := p.unrest(whole); why != "" {
				return p.name.String() + " " + why
			}
		}
	}
	for _, client := range c.clients {
		if reader, ok := client.program.(*consuming); ok && whole && reader.consumer != nil {
			if why := reader.unrest(); why != "" {
				return client.machine.Name() + " " + why
			}
		}
	}
	return ""
}

func (p partitionIn) unrest(whole bool) string {
	leader, led := p.live()
	switch {
	case !led:
		return "has no leader"
	case len(p.ISR) < len(p.Replicas) || len(p.Adding)+len(p.Removing) > 0:
		return fmt.Sprintf("has the ISR %v of replicas %v", p.ISR, p.Replicas)
	case whole && leader.LastStable < leader.HighWatermark:
		return fmt.Sprintf("has the last stable offset %d, below %d", leader.LastStable, leader.HighWatermark)
	case whole && p.cluster.auditor.Open(p.name):
		return "has an open transaction"
	}
	for _, id := range p.Replicas {
		if r, _ := p.cluster.broker(id).live(p.name); r.HighWatermark != leader.End {
			return fmt.Sprintf("ends at %d, and broker %d has the high watermark %d", leader.End, id, r.HighWatermark)
		}
	}
	return ""
}

func (c *consuming) unrest() string {
	cluster := c.owner.cluster
	// As in Kafka, an offset that is committed late for a deleted topic can strand a reader of
	// the next one with that name: it waits for the old topic's leader epoch.
	if !cluster.auditor.Whole(proto.TopicPartition{Topic: c.topic}) || c.to != "" && cluster.image.Topic(c.to) == nil {
		return ""
	}
	if len(c.jobs) > 0 || c.owner.sender.Pending() > 0 {
		return "is still at work"
	}
	if c.group != "" && c.partition < 0 && groupFields["stable"](groupIn{c.group, cluster}) != 1 {
		return "is in no stable group"
	}
	positions := c.consumer.Positions()
	if len(positions) < len(c.consumer.Assignment()) {
		return "has no position in one of its partitions"
	}
	for _, position := range positions {
		if p, exists := cluster.partition(position.TopicPartition); exists && position.Offset != p.log().End {
			return fmt.Sprintf("is at offset %d of %s, which ends at %d", position.Offset, p.name, p.log().End)
		}
	}
	return ""
}
