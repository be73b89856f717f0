package shell

import (
	"fmt"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// These have Kafka's fields in Kafka's order.
type (
	dirsReport struct {
		Brokers []brokerDirs `json:"brokers"`
		Version int          `json:"version"`
	}
	brokerDirs struct {
		Broker  proto.NodeID `json:"broker"`
		LogDirs []logDir     `json:"logDirs"`
	}
	logDir struct {
		Partitions []replicaSize `json:"partitions"`
		Error      *string       `json:"error"`
		Path       string        `json:"logDir"`
	}
	replicaSize struct {
		Partition string `json:"partition"`
		Size      int64  `json:"size"`
		OffsetLag int64  `json:"offsetLag"`
		IsFuture  bool   `json:"isFuture"`
	}
)

func runLogDirs(s *Session, o *options) error {
	connection := o.adminFlags()
	o.flag("describe", "show the size of each replica (required)")
	topics := o.text("topic-list", "topics' `NAMES`, with commas; all if absent")
	list := o.text("broker-list", "brokers' `IDS`, with commas; all if absent")
	if err := o.parse(); err != nil {
		return err
	}
	if err := o.require("describe"); err != nil {
		return err
	}
	brokers, err := parseBrokerList(*list)
	if err != nil {
		return err
	}
	return s.withAdmin(connection, func(a *admin) error {
		cluster, err := ask[*proto.MetadataResponse](a, &proto.MetadataRequest{})
		if err != nil {
			return err
		}
		var live []proto.NodeID
		for _, broker := range cluster.Brokers {
			live = append(live, broker.ID)
		}
		if unknown := withoutIDs(brokers, live); len(unknown) > 0 {
			return fmt.Errorf("ERROR: The given brokers do not exist from --broker-list: %s. Current existent brokers: %s", idList(unknown), idList(live))
		}
		if len(brokers) == 0 {
			brokers = live
		}
		return a.printLogDirs(brokers, &proto.DescribeLogDirsRequest{Topics: items(*topics)})
	})
}

func (a *admin) printLogDirs(brokers []proto.NodeID, request *proto.DescribeLogDirsRequest) error {
	a.s.printf("Querying brokers for log directories information\n")
	report := dirsReport{Brokers: []brokerDirs{}, Version: 1}
	for _, id := range brokers {
		response, err := await(a.s, func(env host.Env, done func(*proto.DescribeLogDirsResponse, error)) {
			client.AskBroker(a.on(env), id, request, done)
		})
		if err != nil {
			return err
		}
		dir := logDir{Partitions: []replicaSize{}, Path: response.Path}
		for _, p := range response.Partitions {
			dir.Partitions = append(dir.Partitions, replicaSize{Partition: p.String(), Size: p.Bytes, OffsetLag: p.OffsetLag})
		}
		report.Brokers = append(report.Brokers, brokerDirs{id, []logDir{dir}})
	}
	a.s.printf("Received log directory information from brokers %s\n", idList(brokers))
	a.s.printJSON(report)
	return nil
}
