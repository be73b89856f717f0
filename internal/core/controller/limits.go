package controller

import "time"

// The limits, which docs/controller.md states.
const (
	maxBrokers              = 1_000
	maxPartitions           = 100_000 // in the cluster
	maxPartitionsPerRequest = 10_000  // created by one request, as in Kafka
	maxItemsPerRequest      = 10_000  // topics, or resources whose settings change
	maxNameBytes            = 512     // of a broker's address or machine, or an event's subject
	maxQueued               = 10_000  // requests that wait their turn

	maxRecentBytes = 4 << 20 // of changes kept for brokers that are behind
	maxPolls       = 4 * maxBrokers
	maxPollWait    = 10 * time.Minute
)
