package main

import (
	"net"
	"path/filepath"

	"github.com/twmb/franz-go/pkg/kfake"
)

func connectKfake(t *trial) (broker, error) {
	addresses, err := t.reserveAddresses(1)
	if err != nil {
		return nil, err
	}
	host, err := t.startRole("kfake", filepath.Join(t.scratch, "kfake"), addresses[0])
	if err != nil {
		return nil, err
	}
	t.counted = append(t.counted, host.process)
	return newKafkaBroker(t, addresses, 1)
}

// hostKfake leaves out SyncWrites, so kfake syncs only when it closes a segment. Segments get
// Kafka's and glasslog's size, since at its own 100 MiB it alone would sync during a run.
func hostKfake(dir, address string) error {
	_, err := kfake.NewCluster(
		kfake.NumBrokers(1),
		kfake.DataDir(dir),
		kfake.BrokerConfigs(map[string]string{"log.segment.bytes": "1073741824"}),
		kfake.ListenFn(func(network, _ string) (net.Listener, error) { return net.Listen(network, address) }),
	)
	if err != nil {
		return err
	}
	return serveUntilKilled()
}
