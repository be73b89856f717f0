package config

import (
	"errors"
	"strings"
	"time"
)

const assignorPackage = "org.apache.kafka.clients.consumer."

var consumerEntries = []Setting{
	{
		Name: "group.id", Scope: ConsumerScope, Type: String,
		Help:     "The group whose members share partitions and committed offsets.",
		consumer: func(c *Consumer, v value) { c.GroupID = v.text },
	},
	{
		Name: "group.instance.id", Scope: ConsumerScope, Type: String,
		Help:     "Makes the member static: restarted within session.timeout.ms, it gets its partitions back with no rebalance.",
		consumer: func(c *Consumer, v value) { c.InstanceID = v.text },
	},
	{
		Name: "group.protocol", Scope: ConsumerScope, Type: String, Default: "classic", Choices: []string{"classic"},
		RefusedValues: []string{"consumer"}, Refusal: onlyClassic,
		Help: "Members join and sync, and one of them assigns the partitions.",
	},
	{Name: "group.remote.assignor", Scope: ConsumerScope, Type: String, Refusal: onlyClassic},
	{
		Name: "partition.assignment.strategy", Scope: ConsumerScope, Type: List, Default: "range,cooperative-sticky",
		Choices: []string{"range", "roundrobin", "cooperative-sticky"},
		Aliases: map[string]string{
			assignorPackage + "RangeAssignor": "range", "RangeAssignor": "range",
			assignorPackage + "RoundRobinAssignor": "roundrobin", "RoundRobinAssignor": "roundrobin", "round-robin": "roundrobin",
			assignorPackage + "CooperativeStickyAssignor": "cooperative-sticky", "CooperativeStickyAssignor": "cooperative-sticky",
		},
		Help:     "The assignors on offer, best first, by these names or Kafka's class names. Only with cooperative-sticky alone does a member keep its partitions during a rebalance.",
		consumer: func(c *Consumer, v value) { c.Assignors = strings.Split(v.text, ",") },
	},
	{
		Name: "session.timeout.ms", Scope: ConsumerScope, Type: Int, Unit: ms, Default: "45000", Min: 1,
		Help:     "The coordinator removes a member that sends no heartbeat for this long.",
		consumer: func(c *Consumer, v value) { c.SessionTimeout = v.duration() },
	},
	{
		Name: "heartbeat.interval.ms", Scope: ConsumerScope, Type: Int, Unit: ms, Default: "3000", Min: 1,
		Help:     "How often a member sends a heartbeat, between polls too. It is also how it learns of a rebalance.",
		consumer: func(c *Consumer, v value) { c.HeartbeatInterval = v.duration() },
	},
	{
		Name: "max.poll.interval.ms", Scope: ConsumerScope, Type: Int, Unit: ms, Default: "300000", Min: 1,
		Help:     "A member that does not poll for this long leaves its group. A rebalance waits this long for it.",
		consumer: func(c *Consumer, v value) { c.MaxPollInterval = v.duration() },
	},
	{
		Name: "enable.auto.commit", Scope: ConsumerScope, Type: Boolean, Default: "true",
		Help:     "Commit what earlier polls returned: in a later poll, before a rebalance and on closing. Off without a group.id.",
		consumer: func(c *Consumer, v value) { c.AutoCommit = v.bool() },
	},
	{
		Name: "auto.commit.interval.ms", Scope: ConsumerScope, Type: Int, Unit: ms, Default: "5000",
		Help:     "The least time between the automatic commits of polls.",
		consumer: func(c *Consumer, v value) { c.AutoCommitInterval = v.duration() },
	},
	{
		Name: "auto.offset.reset", Scope: ConsumerScope, Type: String, Default: "latest", Choices: []string{"latest", "earliest", "none"},
		alsoValid: func(text string) bool { _, ok := resetAge(text); return ok },
		Help:      "Where to read from with no committed offset, or one that is not in the log. none makes that an error. by_duration:PT1H, with any ISO 8601 duration, goes that far back.",
		consumer: func(c *Consumer, v value) {
			c.AutoOffsetReset = v.text
			if age, ok := resetAge(v.text); ok {
				c.AutoOffsetReset, c.ResetAge = "by_duration", age
			}
		},
	},
	{
		Name: "isolation.level", Scope: ConsumerScope, Type: String, Default: "read_uncommitted", Choices: []string{"read_uncommitted", "read_committed"},
		Help:     "read_committed leaves out aborted transactions, and waits at the first open one.",
		consumer: func(c *Consumer, v value) { c.ReadCommitted = v.text == "read_committed" },
	},
}

const onlyClassic = "glasslog has only the classic group protocol"

// reconcile checks the settings that depend on each other.
func (c *Consumer) reconcile(given Values) error {
	if c.GroupID == "" {
		if given["enable.auto.commit"] == "true" {
			return errors.New("enable.auto.commit cannot be set to true when default group id (null) is used")
		}
		c.AutoCommit = false
		return nil
	}
	const legal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	if id := c.InstanceID; len(id) > 249 || id == "." || id == ".." || strings.Trim(id, legal) != "" {
		return refuse("Invalid value %s for configuration group.instance.id: It may have up to 249 ASCII letters, digits, '.', '_' and '-'", show(id))
	}
	if c.HeartbeatInterval >= c.SessionTimeout {
		return refuse("Heartbeat must be set lower than the session timeout: heartbeat.interval.ms is %d and session.timeout.ms is %d",
			c.HeartbeatInterval.Milliseconds(), c.SessionTimeout.Milliseconds())
	}
	return nil
}

// resetAge reads by_duration:PnDTnHnMn.nS.
func resetAge(text string) (time.Duration, bool) {
	text, ok := strings.CutPrefix(strings.ToLower(text), "by_duration:p")
	days, clock, hasClock := strings.Cut(text, "t")
	count, hasDays := strings.CutSuffix(days, "d")
	if !ok || text == "" || hasDays != (days != "") || strings.Trim(count, "0123456789") != "" ||
		strings.Trim(clock, "0123456789.hms") != "" || strings.Contains(clock, "ms") || clock == "0" {
		return 0, false
	}
	var hours, rest time.Duration
	var dayErr, clockErr error
	if hasDays {
		hours, dayErr = time.ParseDuration(count + "h")
	}
	if hasClock {
		rest, clockErr = time.ParseDuration(clock)
	}
	return min(24*min(hours, Never/24)+min(rest, Never), Never), dayErr == nil && clockErr == nil
}
