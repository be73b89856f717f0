// Package clients holds only tests. They take other people's Kafka clients through one scenario,
// against one node and three, and check the outcome through glasslog's own client.
//
// A client keeps its default settings, apart from starting a new group at the earliest offset
// and from what a step asks for: a codec, a partition, an assignor or a transaction.
//
// The build tag compat adds the Python clients and Kafka's own tools.
package clients
