package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// commitRule is when a consumer commits.
type commitRule string

const (
	commitAuto   commitRule = "auto"
	commitBefore commitRule = "before"
	commitAfter  commitRule = "after"
	commitNever  commitRule = "never"
)

// consumeOrder is what lab consume asks for.
type consumeOrder struct {
	target
	mishap
	work          time.Duration
	commit        commitRule
	async         bool
	retryAfter    time.Duration // 0: never
	queued, pause bool
	throwAt       int
	swallow       bool
	dedupe, cache bool
	to            string
	txn           bool

	members        int
	group          string
	given, writing config.Values
}

func (o *consumeOrder) declare(f flags) {
	f.StringVar(&o.group, "group", "", "")
	f.number(&o.members, "members", 1, maxClients)
	f.duration(&o.work, "work")
	f.choice("commit", func(rule string) { o.commit = commitRule(rule) }, "auto", "before", "after", "never")
	f.BoolVar(&o.async, "async", false, "")
	f.duration(&o.retryAfter, "retry-commit")
	f.BoolVar(&o.queued, "queue", false, "")
	f.BoolVar(&o.pause, "pause", false, "")
	f.number(&o.throwAt, "throw-at", 1, maxCount)
	f.BoolVar(&o.swallow, "swallow", false, "")
	f.BoolVar(&o.dedupe, "dedupe", false, "")
	f.BoolVar(&o.cache, "cache", false, "")
	f.StringVar(&o.to, "to", "", "")
	f.BoolVar(&o.txn, "txn", false, "")
	o.mishap.declare(f)
	o.given, o.writing = f.settings("config"), f.settings("producer-config")
}

func (o *consumeOrder) check(f flags) error {
	if f.Changed("to") {
		if status := proto.CheckTopicName(o.to); status.Failed() {
			return status.Err()
		}
	}
	switch {
	case f.Changed("group") && o.group == "":
		return errors.New("--group needs a name")
	case o.given["group.id"] != "":
		return errors.New("give the group as --group")
	case o.async && o.commit != commitBefore && o.commit != commitAfter:
		return errors.New("--async needs --commit before or --commit after")
	case (o.commit != "" || o.txn) && o.given["enable.auto.commit"] != "":
		return errors.New("--commit and --txn set enable.auto.commit: leave it out")
	}
	return cmp.Or(
		f.needs("group", "commit", "to"), f.needs("async", "retry-commit"), f.needs("queue", "pause"),
		f.needs("throw-at", "swallow"), f.needs("to", "txn", "producer-config"),
		f.atMostOne("txn", "commit"), f.atMostOne("queue", "to"), f.atMostOne("queue", "throw-at"), f.atMostOne("txn", "throw-at"),
	)
}

func compileConsume(f flags, args []string) (action, error) {
	o := &consumeOrder{}
	o.declare(f)
	if err := o.parse(f, args); err != nil {
		return nil, err
	}
	if err := o.check(f); err != nil {
		return nil, err
	}
	names := []string{o.name}
	if o.members > 0 {
		names = nil
		for i := range o.members {
			names = append(names, fmt.Sprintf("%s-%d", o.name, i+1))
		}
	}
	models := map[string]consuming{}
	for _, name := range names {
		model, err := o.configure(name)
		if err != nil {
			return nil, err
		}
		models[name] = model
	}
	return func(l *Lab) error {
		return l.startClients(func(owner *labClient) program {
			c := models[owner.machine.Name()]
			c.adopt(owner)
			return &c
		}, names...)
	}, nil
}

// configure makes the settings of one member.
func (o *consumeOrder) configure(name string) (c consuming, err error) {
	values := config.Values{"client.id": name}
	maps.Copy(values, o.given)
	if o.group != "" {
		values["group.id"] = o.group
	}
	if o.commit != "" || o.txn {
		values["enable.auto.commit"] = strconv.FormatBool(o.commit == commitAuto)
	}
	c.consumeOrder = o
	if c.settings, err = config.NewConsumer(values); err == nil && o.to != "" {
		c.output, err = producerSettings(o.writing, name, o.txn)
	}
	return c, err
}
