package shell

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// troubleCheck is how long a consumer sits idle before it looks for a reason.
const troubleCheck = 10 * time.Second

// errIdle ends a consumer that has waited as long as it may.
var errIdle = errors.New("idle")

type consoleConsumer struct {
	*Session
	o         *options
	topic     *string
	partition *int64
	settings  *config.Consumer
	formatter *formatter
	format    recordFormat // replaces formatter, unless nil
	start     int64        // in the one partition: an offset, or the timestamp that stands for an edge
	most      int64
	idleLimit time.Duration

	printed int64
	trouble string // the latest that was warned of

	// These belong to the loop.
	consumer  *client.Consumer
	latest    []client.Incoming // what the latest poll gave
	polled    int64             // records in all, of which the last may not have been printed
	commitErr error             // of the latest commit
}

func runConsumer(s *Session, o *options) error {
	o.bootstrapServer()
	c := &consoleConsumer{Session: s, o: o, topic: o.text("topic", "the topic's `NAME`")}
	include := o.text("include", "read the topics that match this regular `EXPRESSION` at the start")
	o.flag("from-beginning", "start at the oldest record, not at the end")
	c.partition = o.number("partition", 0, math.MaxInt32, "read only the partition of this `NUMBER`")
	offset := o.text("offset", "where to start in --partition: an `OFFSET`, earliest or latest")
	most := o.number("max-messages", -1, math.MaxInt64, "stop after this `NUMBER` of records")
	timeout := o.number("timeout-ms", -1, math.MaxInt32, "stop when no record has come for this many `MILLISECONDS`")
	formatterFlags := o.settings("formatter", []string{"formatter-config"}, []string{"property", "formatter-property"})
	clientFlags := o.settings("consumer", []string{"consumer.config", "command-config"}, []string{"consumer-property", "command-property"})
	o.text("isolation-level", "read_committed, to leave out aborted transactions; the default `LEVEL` is read_uncommitted")
	o.text("group", "share the partitions with the group of this `NAME`, and commit what was printed")
	o.text("formatter", "OffsetsMessageFormatter or GroupMetadataMessageFormatter, with any package: the `CLASS` that prints __consumer_offsets")
	o.refuse("glasslog cannot load Java classes", "key-deserializer", "value-deserializer")
	o.refuse("use --include", "whitelist")
	if err := o.parse(); err != nil {
		return err
	}
	c.most, c.idleLimit = math.MaxInt64, cmp.Or(s.IdleLimit, config.Never)
	if o.has("max-messages") && *most >= 0 {
		c.most = *most
	}
	if o.has("timeout-ms") && *timeout >= 0 {
		c.idleLimit = time.Duration(*timeout) * time.Millisecond
	}
	reach, reachErr := s.clientOptions(o)
	included, includeErr := parsePattern("include", *include)
	if err := cmp.Or(reachErr, c.checkFlags(), includeErr, c.parseOffset(*offset)); err != nil {
		return err
	}
	values, err := c.configure(formatterFlags, clientFlags)
	if err != nil {
		return err
	}
	topics, err := c.findTopics(&reach, patience(values, "default.api.timeout.ms", c.settings.APITimeout), included)
	if err != nil {
		return err
	}
	return c.consume(reach, topics)
}

func (c *consoleConsumer) checkFlags() error {
	o := c.o
	switch {
	case o.count("topic", "include") != 1:
		return misuse("Exactly one of the following arguments is required: [topic], [include]")
	case o.has("partition") && !o.has("topic"):
		return misuse("The topic is required when partition is specified.")
	case o.has("offset") && !o.has("partition"):
		return misuse("The partition is required when offset is specified.")
	case o.has("offset") && o.has("from-beginning"):
		return misuse("Options from-beginning and offset cannot be specified together.")
	}
	if status := proto.CheckTopicName(*c.topic); o.has("topic") {
		return status.Err()
	}
	return nil
}

func (c *consoleConsumer) parseOffset(text string) (err error) {
	switch word := strings.ToLower(strings.TrimSpace(text)); {
	case word == "earliest" || c.o.has("from-beginning"):
		c.start = proto.EarliestTimestamp
	case word == "latest" || !c.o.has("offset"):
		c.start = proto.LatestTimestamp
	default:
		if c.start, err = parseNumber(text, 0, math.MaxInt64); err != nil {
			return misuse("The provided offset value '%s' is incorrect. Valid values are 'earliest', 'latest', or a non-negative long.", excerpt(text))
		}
	}
	return nil
}

func (c *consoleConsumer) configure(formatterFlags, clientFlags settingFlags) (config.Values, error) {
	properties, err := formatterFlags.gather(c.Session)
	if err != nil {
		return nil, err
	}
	if c.format, err = formatOfClass(c.o.flags.Lookup("formatter").Value.String()); err != nil {
		return nil, err
	}
	if c.formatter, err = newFormatter(properties); err != nil {
		return nil, err
	}
	values, err := clientFlags.gatherClient(c.Session)
	if err != nil {
		return nil, err
	}
	if c.o.has("isolation-level") {
		values["isolation.level"] = c.o.flags.Lookup("isolation-level").Value.String()
	}
	if err := c.chooseGroup(values); err != nil {
		return nil, err
	}
	defaults := config.Values{"client.id": "console-consumer"}
	if c.o.has("from-beginning") {
		defaults["auto.offset.reset"] = "earliest"
	}
	if c.settings, err = config.NewConsumer(withDefaults(values, defaults)); err != nil {
		return nil, err
	}
	if c.o.has("from-beginning") && c.settings.AutoOffsetReset != "earliest" {
		return nil, misuse("Can't simultaneously specify --from-beginning and 'auto.offset.reset=%s', please remove one option", c.settings.AutoOffsetReset)
	}
	return values, nil
}

func (c *consoleConsumer) chooseGroup(values config.Values) error {
	group, set := values["group.id"]
	if c.o.has("group") {
		flag := c.o.flags.Lookup("group").Value.String()
		if set && strings.TrimSpace(group) != strings.TrimSpace(flag) {
			return misuse("The group ids provided in different places (directly using '--group', via '--consumer-property', "+
				"or via '--consumer.config') do not match. Detected group ids: '%s', '%s'", excerpt(flag), excerpt(group))
		}
		group, set, values["group.id"] = flag, true, flag
	}
	switch {
	case set && strings.TrimSpace(group) == "":
		return misuse("The group id must not be empty.")
	case set && c.o.has("partition"):
		return misuse("Options group and partition cannot be specified together.")
	}
	return nil
}

func (c *consoleConsumer) who() string {
	if c.settings.GroupID != "" {
		return "Consumer clientId=" + c.settings.ClientID + ", groupId=" + c.settings.GroupID
	}
	return "Consumer clientId=" + c.settings.ClientID
}

func (c *consoleConsumer) findTopics(reach *client.Options, timeout time.Duration, included pattern) ([]string, error) {
	if c.o.has("include") {
		cluster, err := c.firstContact(reach, timeout, included.request())
		if err != nil {
			return nil, err
		}
		topics, err := included.pick(cluster)
		topics = withoutInternal(topics)
		if err == nil && len(topics) == 0 {
			err = errors.New("No topic matches --include")
		}
		return topicNames(topics), err
	}
	cluster, err := c.firstContact(reach, timeout, &proto.MetadataRequest{Topics: []string{*c.topic}})
	if err != nil {
		return nil, err
	}
	topic := cluster.Topics[0]
	if c.o.has("partition") && !topic.Failed() && *c.partition >= int64(len(topic.Partitions)) {
		return nil, fmt.Errorf("Topic %s has no partition %d: it has %d partition(s), numbered from 0", topic.Name, *c.partition, len(topic.Partitions))
	}
	return []string{*c.topic}, c.warnIfMissing(c.who(), topic)
}

// consume succeeds when it is interrupted or times out, as those are the usual ways to end it.
func (c *consoleConsumer) consume(reach client.Options, topics []string) error {
	err := c.wait(func(env host.Env, finish func()) {
		reach.OnCommit = func(_ []proto.Commit, err error) { c.commitErr = err }
		c.consumer = client.NewConsumer(env, c.settings, reach)
		c.assign(topics)
		finish()
	})
	if err == nil {
		err = c.print()
	}
	// If even this is interrupted, the loop is ending and takes the connections with it.
	if commitErr, _ := await(c.Session, c.close); commitErr != nil {
		c.warnf("WARN [%s] The last commit of offsets failed: %v\n", c.who(), commitErr)
	}
	const terminating = "ERROR Error processing message, terminating consumer process:\n"
	switch {
	case errors.Is(err, errIdle) && c.o.has("timeout-ms"):
		c.warnf(terminating+"No message arrived within %d ms.\n", c.idleLimit.Milliseconds())
		err = nil
	case errors.Is(err, errIdle) || errors.Is(err, ErrInterrupted):
		err = nil
	case err != nil:
		c.warnf(terminating+"%v\n", err)
		err = errReported
	}
	c.warnf("Processed a total of %d messages\n", c.printed)
	return err
}

// close first goes back over what was not printed, which closing would otherwise commit.
func (c *consoleConsumer) close(_ host.Env, done func(commitErr, _ error)) {
	if c.consumer == nil {
		done(nil, nil)
		return
	}
	for _, r := range slices.Backward(c.latest[int64(len(c.latest))-(c.polled-c.printed):]) {
		c.consumer.Seek(r.TopicPartition, r.Offset)
	}
	c.consumer.Close(func() { done(c.commitErr, nil) })
}

// assign joins no group unless one is named: a group of one would only wait out
// group.initial.rebalance.delay.ms to be given everything.
func (c *consoleConsumer) assign(topics []string) {
	if c.settings.GroupID != "" {
		c.consumer.Subscribe(topics, client.Listener{})
		return
	}
	if !c.o.has("partition") {
		for _, topic := range topics {
			c.consumer.AssignTopic(topic)
		}
		return
	}
	tp := proto.TopicPartition{Topic: *c.topic, Partition: int32(*c.partition)}
	c.consumer.Assign([]proto.TopicPartition{tp})
	switch c.start {
	case proto.EarliestTimestamp:
		c.consumer.SeekToBeginning(tp)
	case proto.LatestTimestamp:
		c.consumer.SeekToEnd(tp)
	default:
		c.consumer.Seek(tp, record.Offset(c.start))
	}
}

func (c *consoleConsumer) print() error {
	var out []byte
	for idle := time.Duration(0); c.printed < c.most; {
		timeout := min(c.idleLimit-idle, troubleCheck)
		records, err := c.poll(timeout, c.most-c.printed)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			if err := c.warnOfTrouble(); err != nil {
				return err
			}
			if idle += timeout; idle >= c.idleLimit {
				return errIdle
			}
			continue
		}
		idle, out = 0, out[:0]
		for i := range records {
			if c.format == nil {
				out = c.formatter.append(out, &records[i])
			} else if out, err = c.format(out, &records[i]); err != nil {
				return err
			}
		}
		if _, err := c.Stdout.Write(out); err != nil {
			return fmt.Errorf("Unable to write to standard out: %w", err)
		}
		c.printed += int64(len(records))
	}
	return nil
}

func (c *consoleConsumer) poll(timeout time.Duration, most int64) ([]client.Incoming, error) {
	return await(c.Session, func(_ host.Env, done func([]client.Incoming, error)) {
		c.consumer.Poll(timeout, func(records []client.Incoming, err error) {
			c.latest, c.polled = records, c.polled+int64(len(records))
			records = records[:min(int64(len(records)), most)]
			if c.Observer != nil && len(records) > 0 {
				c.Observer.Received(records)
			}
			done(records, err)
		})
	})
}

func (c *consoleConsumer) warnOfTrouble() error {
	trouble, err := await(c.Session, func(_ host.Env, done func(string, error)) {
		if cause := c.consumer.Trouble(); cause != nil {
			done(cause.Error(), nil)
		} else {
			done("", nil)
		}
	})
	if trouble != "" && trouble != c.trouble {
		c.warnf("WARN [%s] %s\n", c.who(), trouble)
	}
	c.trouble = trouble
	return err
}
