package node

import (
	"errors"
	"reflect"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var testUsers = []string{"reader", "writer", "watcher", "outsider", "admin"}

// verdicts is what each of those users gets for a request in which every name is shop.x.
type verdicts [5]proto.ErrorCode

const (
	pass      = proto.NoError
	noTopic   = proto.TopicAuthorizationFailed
	noGroup   = proto.GroupAuthorizationFailed
	noTxn     = proto.TransactionalIDUnauthorized
	noCluster = proto.ClusterAuthorizationFailed
)

var (
	// reader, writer, watcher, outsider, admin
	everyUser     = verdicts{pass, pass, pass, pass, pass}
	seesTopic     = verdicts{pass, pass, pass, noTopic, pass}
	readsTopic    = verdicts{pass, noTopic, noTopic, noTopic, pass}
	writesTopic   = verdicts{noTopic, pass, noTopic, noTopic, pass}
	runsTopic     = verdicts{noTopic, noTopic, noTopic, noTopic, pass}
	seesGroup     = verdicts{pass, noGroup, pass, noGroup, pass}
	readsGroup    = verdicts{pass, noGroup, noGroup, noGroup, pass}
	runsGroup     = verdicts{noGroup, noGroup, noGroup, noGroup, pass}
	transacts     = verdicts{noTxn, pass, noTxn, noTxn, pass}
	transactsIn   = verdicts{noTxn, noGroup, noTxn, noTxn, pass}
	readsCluster  = verdicts{noCluster, noCluster, pass, noCluster, pass}
	runsCluster   = verdicts{noCluster, noCluster, noCluster, noCluster, pass}
	betweenNodes  = verdicts{noCluster, noCluster, noCluster, noCluster, noCluster}
	msgpackAccess = map[string]verdicts{
		"metadata": seesTopic, "list_offsets": seesTopic, "offset_for_leader_epoch": seesTopic, "describe_configs": seesTopic,
		"fetch": readsTopic, "describe_producers": readsTopic, "produce": writesTopic,
		"create_topics": runsTopic, "create_partitions": runsTopic, "delete_topics": runsTopic, "delete_records": runsTopic, "alter_configs": runsTopic,

		"find_coordinator": seesGroup, "describe_groups": seesGroup, "offset_fetch": seesGroup,
		"join_group": readsGroup, "sync_group": readsGroup, "heartbeat": readsGroup, "leave_group": readsGroup, "offset_commit": readsGroup,
		"delete_groups": runsGroup, "offset_delete": runsGroup,

		"init_producer_id": transacts, "add_partitions_to_txn": transacts, "end_txn": transacts,
		"add_offsets_to_txn": transactsIn, "txn_offset_commit": transactsIn,

		"list_groups": everyUser, "observe_broker": everyUser, "observe_controller": everyUser,
		"describe_log_dirs": readsCluster, "describe_controllers": readsCluster,
		"elect_leaders": runsCluster, "reassign_partitions": runsCluster, "alter_controllers": runsCluster,
		"unregister_broker": runsCluster, "hold_transactions": runsCluster,

		"replica_fetch": betweenNodes, "replica_logs": betweenNodes, "replica_copy": betweenNodes, "write_txn_markers": betweenNodes,
		"verify_txn": betweenNodes, "register_broker": betweenNodes, "broker_heartbeat": betweenNodes, "fetch_metadata": betweenNodes,
		"alter_partition": betweenNodes, "forward": betweenNodes, "raft": betweenNodes, "describe_quorum": betweenNodes,
		"allocate_producer_ids": betweenNodes,
	}
	kafkaAccess = map[kmsg.Key]verdicts{
		kmsg.Metadata: seesTopic, kmsg.ListOffsets: seesTopic, kmsg.OffsetForLeaderEpoch: seesTopic, kmsg.DescribeConfigs: seesTopic,
		kmsg.Fetch: readsTopic, kmsg.DescribeProducers: readsTopic, kmsg.Produce: writesTopic,
		kmsg.CreateTopics: runsTopic, kmsg.CreatePartitions: runsTopic, kmsg.DeleteTopics: runsTopic, kmsg.DeleteRecords: runsTopic,
		kmsg.AlterConfigs: runsTopic, kmsg.IncrementalAlterConfigs: runsTopic,

		kmsg.FindCoordinator: seesGroup, kmsg.DescribeGroups: seesGroup, kmsg.OffsetFetch: seesGroup,
		kmsg.JoinGroup: readsGroup, kmsg.SyncGroup: readsGroup, kmsg.Heartbeat: readsGroup, kmsg.LeaveGroup: readsGroup, kmsg.OffsetCommit: readsGroup,
		kmsg.DeleteGroups: runsGroup, kmsg.OffsetDelete: runsGroup,

		kmsg.InitProducerID: transacts, kmsg.AddPartitionsToTxn: transacts, kmsg.EndTxn: transacts,
		kmsg.AddOffsetsToTxn: transactsIn, kmsg.TxnOffsetCommit: transactsIn,

		kmsg.ApiVersions: everyUser, kmsg.SASLHandshake: everyUser, kmsg.SASLAuthenticate: everyUser,
		kmsg.ListGroups: everyUser, kmsg.DescribeCluster: everyUser, kmsg.ListPartitionReassignments: everyUser,
		kmsg.DescribeLogDirs: readsCluster, kmsg.ElectLeaders: runsCluster, kmsg.AlterPartitionAssignments: runsCluster,
	}
)

// nameEverything gives each list one item, and each string the name shop.x.
func nameEverything(v reflect.Value) {
	switch value := v.Addr().Interface().(type) {
	case *proto.ResourceType:
		*value = proto.TopicResource
	case *kmsg.ConfigResourceType:
		*value = kmsg.ConfigResourceTypeTopic
	case **string:
		*value = new("shop.x")
	case *string:
		*value = "shop.x"
	}
	if v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8 {
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		nameEverything(v.Index(0))
	} else if v.Kind() == reflect.Struct {
		for field, member := range v.Fields() {
			if field.IsExported() && member.Type() != reflect.TypeFor[proto.Batches]() {
				nameEverything(member)
			}
		}
	}
}

func sampleOf(api *proto.API) proto.Request {
	request := api.NewRequest()
	nameEverything(reflect.ValueOf(request).Elem())
	switch q := request.(type) {
	case *proto.ProduceRequest:
		q.Acks, q.TransactionalID = proto.AcksAll, ""
	case *proto.RaftRequest:
		q.Messages = nil
	case *proto.AlterControllersRequest:
		q.Remove = true // adding would wait for the controller to appear
	}
	return request
}

// verdictOn is what becomes of a request. One that gets no response is refused by hanging up,
// as a malformed one is too, so the check of rights must also have counted it.
func (s *secured) verdictOn(user string, request proto.Request, hangup proto.ErrorCode) proto.ErrorCode {
	link := s.link(user)
	if !proto.OneWay(request) {
		response, err := s.call(link, request)
		s.must(err)
		return denialIn(reflect.ValueOf(response))
	}
	_, err := s.call(link, &proto.ListGroupsRequest{})
	s.must(err)
	_, before := s.plan.authority.Counts()
	var next error
	s.must(s.loop.Await(func(_ host.Env, finish func()) {
		link.Call(request, securedPatience, func(proto.Response, error) {})
		link.Call(&proto.ListGroupsRequest{}, securedPatience, func(_ proto.Response, err error) { next = err; finish() })
	}))
	if _, after := s.plan.authority.Counts(); after == before || next == nil || errors.Is(next, host.ErrTimeout) {
		return pass
	}
	return hangup
}

func TestEveryMsgpackRequestAsEveryCaller(t *testing.T) {
	s := startSecured(t, nil)
	for _, api := range proto.APIs {
		want, listed := msgpackAccess[api.Name]
		if !listed {
			t.Errorf("%s needs a rule in auth/rules.go, and a row here", api.Name)
			continue
		}
		var got verdicts
		for i, user := range testUsers {
			got[i] = s.verdictOn(user, sampleOf(api), noCluster)
		}
		if got != want {
			t.Errorf("%s: %q get %v, want %v", api.Name, testUsers, got, want)
		}
		if got := s.verdictOn(nobody, sampleOf(api), proto.AuthenticationFailed); got != proto.AuthenticationFailed {
			t.Errorf("%s: nobody gets %v", api.Name, got)
		}
	}
}

func TestWithASecretAndNoUsersAClientStillCannotSendANodesRequests(t *testing.T) {
	s := startSecured(t, func(o *Options) { o.UsersFile, o.TLSCert, o.TLSKey = "", "", "" })
	for _, api := range proto.APIs {
		if got, want := s.verdictOn(nobody, sampleOf(api), noCluster), msgpackAccess[api.Name][len(testUsers)-1]; got != want {
			t.Errorf("%s gets %v, want %v", api.Name, got, want)
		}
	}
}

func kafkaSampleOf(key kmsg.Key) kmsg.Request {
	request := key.Request()
	nameEverything(reflect.ValueOf(request).Elem())
	switch q := request.(type) {
	case *kmsg.ProduceRequest:
		q.Acks, q.TransactionID = -1, nil
	case *kmsg.MetadataRequest:
		q.AllowAutoTopicCreation = true // as old versions always do
	case *kmsg.DeleteTopicsRequest: // the admin's turn must leave shop.x there
		q.TopicNames[0], q.Topics[0].Topic = "shop.y", new("shop.y")
	}
	return request
}

func TestEveryKafkaRequestAsEveryCaller(t *testing.T) {
	s := startSecured(t, nil)
	s.create("shop.x")
	var callers []kafkaCaller
	for _, user := range testUsers {
		callers = append(callers, s.kafka(user))
	}
	for _, api := range s.kafka(nobody).ask(0, &kmsg.ApiVersionsRequest{}).(*kmsg.ApiVersionsResponse).ApiKeys {
		key := kmsg.Key(api.ApiKey)
		want, listed := kafkaAccess[key]
		if !listed {
			t.Errorf("%s needs a row here", key.Name())
			continue
		}
		// The oldest versions of these carry no batches, and have no place for the error.
		oldest := max(api.MinVersion, map[kmsg.Key]int16{kmsg.Produce: 3, kmsg.DescribeLogDirs: 3}[key])
		for version := oldest; version <= api.MaxVersion; version++ {
			var got verdicts
			for i, c := range callers {
				response := c.ask(version, kafkaSampleOf(key))
				if response == nil {
					t.Fatalf("%s v%d closed the connection of %s", key.Name(), version, testUsers[i])
				}
				got[i] = denialIn(reflect.ValueOf(response))
			}
			if got != want {
				t.Errorf("%s v%d: %q get %v, want %v", key.Name(), version, testUsers, got, want)
			}
		}
		answered := s.kafka(nobody).ask(api.MaxVersion, kafkaSampleOf(key)) != nil
		if answered != (key == kmsg.ApiVersions || key == kmsg.SASLHandshake) {
			t.Errorf("%s: that nobody is answered is %v", key.Name(), answered)
		}
	}
	if dirs := callers[0].ask(1, &kmsg.DescribeLogDirsRequest{}).(*kmsg.DescribeLogDirsResponse).Dirs; len(dirs) > 0 {
		t.Errorf("a reader is shown %+v", dirs)
	}
}
