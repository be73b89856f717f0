package shell

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	operatePoll      = 200 * time.Millisecond
	progressInterval = 5 * time.Second
)

// ClusterCommand is the operator's tool. It is not among Commands, which keeps it out of the browser.
func ClusterCommand() Command {
	return command("cluster", "Takes one action: wait until the cluster is whole, check that it can spare a node, "+
		"balance its replicas, or drain or unregister a broker", runCluster)
}

type clusterCommand struct {
	*Session
	o          *options
	connection settingFlags

	id, brokers, timeout, factor, minISR, throttle *int64

	saidAt host.Time // when progress was last shown, or the command began
}

func runCluster(s *Session, o *options) error {
	c := &clusterCommand{Session: s, o: o, connection: o.adminFlags()}
	c.brokers = o.number("brokers", 1, math.MaxInt32, "first wait until at least `N` brokers are in service")
	c.timeout = o.number("timeout", 1, math.MaxInt32, "after wait or check: give up after so many `SECONDS` (default 600 for wait, 10 for check)")
	c.id = o.number("id", 0, math.MaxInt32, "after drain or unregister: the broker's `ID`")
	c.factor = o.number("replication-factor", 1, math.MaxInt16, "after balance: give every partition at least `N` replicas")
	c.minISR = o.number("min-insync-replicas", 1, math.MaxInt16, "after balance: raise min.insync.replicas to `N` for each topic with more replicas than that")
	c.throttle = o.number("throttle", 1, math.MaxInt64, "after balance or drain: limit each broker's copying to so many `BYTES` a second")
	o.flag("dry-run", "after balance or drain: print the moves as a plan for reassign-partitions, and change nothing")
	action := o.action("wait", "check", "balance", "drain", "unregister")
	if err := o.parse(); err != nil {
		return err
	}
	only := func(allowed ...string) error {
		for _, flag := range []string{"brokers", "timeout", "id", "replication-factor", "min-insync-replicas", "throttle", "dry-run"} {
			if o.has(flag) && !slices.Contains(allowed, flag) {
				return misuse("Option --%s does not go with %s", flag, action)
			}
		}
		return nil
	}
	var err error
	var run func() error
	switch action {
	case "wait":
		run, err = c.waitUntilWhole, only("brokers", "timeout")
	case "check":
		run, err = c.check, only("brokers", "timeout")
	case "balance":
		run, err = c.connected(c.balance), only("brokers", "replication-factor", "min-insync-replicas", "throttle", "dry-run")
	case "drain":
		run, err = c.connected(c.drain), cmp.Or(o.require("id"), only("brokers", "id", "throttle", "dry-run"))
	case "unregister":
		run, err = c.connected(c.unregister), cmp.Or(o.require("id"), only("id"))
	default:
		err = misuse("Command must include exactly one action: wait, check, balance, drain, unregister")
	}
	if err != nil {
		return err
	}
	if c.saidAt, err = c.now(); err != nil {
		return err
	}
	return run()
}

func (c *clusterCommand) connected(work func(*admin) error) func() error {
	return func() error { return c.withAdmin(c.connection, work) }
}

func (c *clusterCommand) unregister(a *admin) error {
	_, err := ask[*proto.UnregisterBrokerResponse](a, &proto.UnregisterBrokerRequest{Broker: proto.NodeID(*c.id)})
	if proto.StatusOf(err, proto.NoError).Code == proto.UnsupportedVersion {
		return errors.New("A node runs a build that cannot unregister brokers: upgrade it first.")
	} else if err == nil {
		c.printf("Broker %d is no longer registered.\n", *c.id)
	}
	return err
}

func (c *clusterCommand) now() (host.Time, error) {
	return await(c.Session, func(env host.Env, done func(host.Time, error)) { done(env.Now(), nil) })
}

// pause waits before the next look, and now and then says what for.
func (c *clusterCommand) pause(awaited string) (host.Time, error) {
	now, err := await(c.Session, func(env host.Env, done func(host.Time, error)) {
		env.After(operatePoll, func() { done(env.Now(), nil) })
	})
	if err == nil && now.Sub(c.saidAt) >= progressInterval {
		c.saidAt = now
		c.warnf("Waiting: %s.\n", awaited)
	}
	return now, err
}

func (c *clusterCommand) tooFew(live int) string {
	return fmt.Sprintf("the brokers in service are %d of %d", live, *c.brokers)
}

func counted(count int, noun string) string { return fmt.Sprintf("%d %s", count, plural(noun, count)) }

// some names the first of a number of partitions or topics.
func some(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
}

// partitionsWhere names the partitions of which something holds.
func partitionsWhere(topics []proto.TopicMetadata, holds func(proto.PartitionMetadata) bool) (names []string) {
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			if holds(p) {
				names = append(names, proto.TopicPartition{Topic: topic.Name, Partition: p.Partition}.String())
			}
		}
	}
	return names
}
