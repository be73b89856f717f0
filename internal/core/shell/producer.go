package shell

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	// maxLineBytes bounds a line, unless max.request.size allows a longer record.
	maxLineBytes = 16 << 20
	// maxFailuresShown keeps a large input that fails from flooding the terminal.
	maxFailuresShown = 100
)

// consoleProducerDefaults is where the console producer departs from a plain one. Its batches are
// larger than Kafka's, since a broker may sync after every five. On a slow link those would not
// fit in Kafka's request timeout of 1.5 s, so that stays the plain producer's.
var consoleProducerDefaults = config.Values{
	"client.id":  "console-producer",
	"retries":    "3",
	"linger.ms":  "1000",
	"batch.size": "262144",
}

// producerFlags each stand for a setting, and win over it.
var producerFlags = []struct{ flag, setting string }{
	{"request-required-acks", "acks"},
	{"compression-codec", "compression.type"},
	{"batch-size", "batch.size"},
	{"max-partition-memory-bytes", "batch.size"},
	{"timeout", "linger.ms"},
	{"message-send-max-retries", "retries"},
	{"retry-backoff-ms", "retry.backoff.ms"},
	{"request-timeout-ms", "request.timeout.ms"},
	{"metadata-expiry-ms", "metadata.max.age.ms"},
	{"max-block-ms", "max.block.ms"},
	{"max-memory-bytes", "buffer.memory"},
}

type consoleProducer struct {
	*Session
	topic    string
	sync     bool
	settings *config.Producer
	reader   *lineReader

	// These belong to the loop.
	producer *client.Producer
	failures int
}

func runProducer(s *Session, o *options) error {
	o.bootstrapServer()
	topic := o.text("topic", "the topic's `NAME` (required)")
	sync := o.flag("sync", "wait for each record to be confirmed, and stop at the first failure")
	readerFlags := o.settings("line reader", []string{"reader-config"}, []string{"property", "reader-property"})
	clientFlags := o.settings("producer", []string{"producer.config", "command-config"}, []string{"producer-property", "command-property"})
	for _, f := range producerFlags {
		o.text(f.flag, "the `VALUE` of the producer setting "+f.setting)
	}
	o.optionalValue("compression-codec", "gzip")
	o.refuse("use --bootstrap-server", "broker-list")
	o.refuse("glasslog cannot load Java classes", "line-reader")
	if err := o.parse(); err != nil {
		return err
	}
	reach, err := s.clientOptions(o)
	if err = cmp.Or(err, o.require("topic")); err != nil {
		return err
	}
	if status := proto.CheckTopicName(*topic); status.Failed() {
		return status.Err()
	}
	c := &consoleProducer{Session: s, topic: *topic, sync: *sync}
	values, err := c.configure(o, readerFlags, clientFlags)
	if err != nil {
		return err
	}
	cluster, err := s.firstContact(&reach, patience(values, "max.block.ms", c.settings.MaxBlock), &proto.MetadataRequest{Topics: []string{*topic}})
	if err != nil {
		return err
	}
	if err := s.warnIfMissing(c.who(), cluster.Topics[0]); err != nil {
		return err
	}
	reach.OnRetry = c.warnOfRetry
	err = s.wait(func(env host.Env, finish func()) {
		c.producer = client.NewProducer(env, c.settings, reach)
		finish()
	})
	if err != nil {
		return err
	}
	// What was read before a bad line is still delivered.
	err = c.feed()
	return cmp.Or(err, c.close())
}

func (c *consoleProducer) configure(o *options, readerFlags, clientFlags settingFlags) (config.Values, error) {
	properties, err := readerFlags.gather(c.Session)
	if err != nil {
		return nil, err
	}
	if c.reader, err = newLineReader(properties); err != nil {
		return nil, err
	}
	values, err := clientFlags.gatherClient(c.Session)
	if err != nil {
		return nil, err
	}
	for _, f := range producerFlags {
		if o.has(f.flag) {
			checked, err := config.Check(config.ProducerScope, config.Values{f.setting: o.flags.Lookup(f.flag).Value.String()})
			if err != nil {
				return nil, misuse("Invalid argument of option --%s: %v", f.flag, err)
			}
			maps.Copy(values, checked)
		}
	}
	c.settings, err = config.NewProducer(withDefaults(values, consoleProducerDefaults))
	return values, err
}

func (c *consoleProducer) who() string { return "Producer clientId=" + c.settings.ClientID }

func (c *consoleProducer) feed() error {
	limit := max(maxLineBytes, c.settings.MaxRequestSize)
	c.prompt()
	source := newLineSource(c.Stdin, limit)
	var records []client.Outgoing
	for {
		lines, err := source.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, bufio.ErrTooLong):
			return fmt.Errorf("Line number %d is longer than the limit of %d bytes", c.reader.number+1, limit)
		case err != nil:
			return fmt.Errorf("Cannot read line number %d: %w", c.reader.number+1, err)
		}
		records, err = c.parse(lines, records[:0])
		if err = cmp.Or(c.send(records), err); err != nil {
			return err
		}
		c.prompt()
	}
}

func (c *consoleProducer) prompt() {
	if c.Prompt {
		c.printf(">")
	}
}

// parse appends the records of lines, up to the first bad one.
func (c *consoleProducer) parse(lines []byte, records []client.Outgoing) ([]client.Outgoing, error) {
	for line := range bytes.Lines(lines) {
		r, err := c.reader.parse(bytes.TrimSuffix(line, []byte("\n")))
		if err != nil {
			if len(bytes.TrimSpace(line)) == 0 {
				continue // where it cannot be a record, a blank line is only spacing
			}
			return records, err
		}
		r.Topic = c.topic
		records = append(records, r)
	}
	return records, nil
}

// send returns once the producer has taken all the records. Waiting for room in its buffer is
// what bounds the memory that a large input takes.
func (c *consoleProducer) send(records []client.Outgoing) error {
	for len(records) > 0 {
		rest := records
		taken, err := await(c.Session, func(_ host.Env, done func(int, error)) {
			if c.sync {
				c.sendOne(rest[0])
				c.producer.Flush(func() { done(1, c.outcome()) })
				return
			}
			n := 0
			for ; n < len(rest) && c.producer.HasRoom(); n++ {
				c.sendOne(rest[n])
			}
			c.producer.WhenRoom(func() { done(n, nil) })
		})
		if err != nil {
			return err
		}
		records = records[taken:]
	}
	return nil
}

func (c *consoleProducer) sendOne(r client.Outgoing) {
	var observe func(client.Delivery)
	if c.Observer != nil {
		observe = c.Observer.Sending(r)
	}
	keySize, valueSize := sizeOf(r.Key), sizeOf(r.Value)
	c.producer.Send(r, func(d client.Delivery) {
		if observe != nil {
			observe(d)
		}
		if d.Err != nil {
			c.reportFailure(keySize, valueSize, d)
		}
	})
}

func (c *consoleProducer) reportFailure(keySize, valueSize int, d client.Delivery) {
	if c.failures++; c.failures > maxFailuresShown {
		return
	}
	size := func(n int) string {
		if n < 0 {
			return "null"
		}
		return fmt.Sprintf("%d bytes", n)
	}
	cause := d.Err.Error()
	if d.Outcome == client.Unknown {
		cause = strings.TrimSuffix(cause, ".") + ". The record may have been stored."
	}
	c.warnf("ERROR Error when sending message to topic %s with key: %s, value: %s with error:\n%s\n", c.topic, size(keySize), size(valueSize), cause)
}

func (c *consoleProducer) warnOfRetry(r client.Retry) {
	c.warnf("WARN [%s] Got error produce response with correlation id %d on topic-partition %s, retrying (%d attempts left). Error: %s\n",
		c.who(), r.Request, r.TopicPartition, r.AttemptsLeft, r.Code)
}

func (c *consoleProducer) outcome() error {
	if c.failures > 0 {
		return errReported
	}
	return nil
}

// close waits for the records under way. If that is interrupted, it gives up on them.
func (c *consoleProducer) close() error {
	failures, err := await(c.Session, func(_ host.Env, done func(int, error)) {
		c.producer.Close(func() { done(c.failures, c.outcome()) })
	})
	if errors.Is(err, ErrInterrupted) {
		failures, _ = await(c.Session, func(_ host.Env, done func(int, error)) {
			c.producer.Abort()
			c.producer.Flush(func() { done(c.failures, nil) })
		})
	}
	if failures > maxFailuresShown {
		c.warnf("ERROR %d messages failed in all; only the first %d are shown\n", failures, maxFailuresShown)
	}
	return err
}
