package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// guestBroker is a cluster that is somebody else's: the topics made in it are deleted afterwards.
type guestBroker struct{ *kafkaBroker }

// uniqueTopic returns a name that no cluster has already.
func uniqueTopic() string { return "glasslog-bench-" + rand.Text() }

// connectGivenKafka gives topics three replicas, or one for each broker if there are fewer.
func connectGivenKafka(t *trial) (broker, error) {
	b, err := newKafkaBroker(t, []string{t.kafka}, 0)
	if err != nil {
		return nil, err
	}
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{} // nil would ask for all
	response, err := request.RequestWith(t.ctx, b.admin)
	if err != nil {
		return nil, err
	}
	b.replicas = min(len(response.Brokers), 3)
	return guestBroker{b}, nil
}

func (b guestBroker) createTopic(topic string, partitions int) error {
	// Arranged first, since a request that fails may still have made the topic.
	b.t.cleanups = append(b.t.cleanups, func() error {
		if err := b.deleteTopic(topic); err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) {
			return fmt.Errorf("the topic %s may be left behind: %w", topic, err)
		}
		return nil
	})
	return b.kafkaBroker.createTopic(topic, partitions)
}

func (b guestBroker) deleteTopic(topic string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TopicNames = []string{topic}
	request.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}}
	response, err := request.RequestWith(ctx, b.admin)
	if err != nil {
		return err
	}
	for _, deleted := range response.Topics {
		err = errors.Join(err, kerr.ErrorForCode(deleted.ErrorCode))
	}
	return err
}
