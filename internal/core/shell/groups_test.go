package shell_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/shell"
)

func TestALiveGroupIsShownAndLeftAlone(t *testing.T) {
	c := clustertest.New(t, 1, `kafka-topics.sh --create --topic __consumer_offsets --replica-assignment 1:2:3
kafka-topics.sh --create --topic two --partitions 2
lab wait 1s`)
	join := &proto.JoinGroupRequest{
		Group: "my-group", ClientID: "console-consumer", SessionTimeoutMs: 45_000, RebalanceTimeoutMs: 45_000,
		ProtocolType: "consumer", Protocols: []proto.GroupProtocol{{Name: "range", Metadata: consumerproto.Subscription{Topics: []string{"two"}}.Encode()}},
	}
	id := clustertest.Ask[*proto.JoinGroupResponse](c, 1, join).MemberID
	share := consumerproto.Assignment{Partitions: []proto.TopicPartition{{Topic: "two"}, {Topic: "two", Partition: 1}}}
	clustertest.Ask[*proto.SyncGroupResponse](c, 1, &proto.SyncGroupRequest{
		Membership:  proto.Membership{Group: "my-group", MemberName: proto.MemberName{MemberID: id}, Generation: 1},
		Assignments: []proto.MemberAssignment{{MemberID: id, Assignment: share.Encode()}},
	})
	check := func(flags, want string) {
		t.Helper()
		got := strings.ReplaceAll(c.Run("kafka-consumer-groups.sh --group my-group "+flags), id, "ID")
		if !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("%s: %q is not in\n%s", flags, want, got)
		}
	}
	check("--describe", "my-group two 1 - 0 - ID /test console-consumer")
	check("--describe --members --verbose", "GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS ASSIGNMENT my-group ID /test console-consumer 2 (0,1)")
	check("--describe --state --verbose", "(1) range Stable 1 1")
	check("--reset-offsets --topic two --to-earliest --execute", "only be reset if the group 'my-group' is inactive, but the current state is Stable.")
	check("--delete", "* Group 'my-group' could not be deleted due to: The group is not empty.")
	check("--delete-offsets --topic two:0", "two 0 Error: The offsets of a topic cannot be deleted while the group subscribes to it.")

	join.ClientID, join.InstanceID = "two\nlines", "pod-1"
	clustertest.Send[*proto.JoinGroupResponse](c, 1, join)
	c.Run("lab wait 1s")
	check("--describe --state", "Warning: Consumer group 'my-group' is rebalancing.")
	check("--describe --members", `pod-1 /test "two\nlines" 0`)

	files := c.Lab.Files(1)
	for _, file := range files {
		if regexp.MustCompile(`__consumer_offsets-0/\d+\.log$`).MatchString(file.Path) {
			const want = `key: {"type":"2","data":{"group":"my-group"}} payload: {"version":"3","data":{"protocolType":"consumer","generation":1,"protocol":"range"`
			if got := c.Run("kafka-dump-log.sh --offsets-decoder --files " + file.Path); !strings.Contains(got, want) {
				t.Errorf("the dump is\n%s", got)
			}
			return
		}
	}
	t.Errorf("no segment among %v", files)
}

func TestAResetPlanIsReadAsPeopleSaveIt(t *testing.T) {
	c := newCluster(t, config.Values{"offsets.topic.num.partitions": "1"})
	c.must(shell.Session{}, "topics @B --create --topic t --partitions 2")
	reset := func(plan string) result {
		c.files["plan.csv"] = plan
		return c.run(shell.Session{}, strings.Fields("consumer-groups @B --group g --reset-offsets --from-file plan.csv --dry-run --export")...)
	}
	for _, plan := range []string{
		"t,0,0\nt,1,0", "\ufefft,1,0\r\n\r\nt,0,0\r\n", "  \n t , 0 , 0 ,\n\"t\",\"1\",\"0\"\n,,\n", "g,t,0,0\nh,t,0,9\ng,t,1,0\n", "t,0,0\rt,1,0\r",
	} {
		if got := reset(plan); got.exit != 0 || got.stdout != "t,0,0\nt,1,0\n" {
			t.Errorf("%q: %+v", plan, got)
		}
	}
	for plan, want := range map[string]string{
		"topic,partition,offset\nt,0,0": "line 1: 'partition' is not a whole number",
		"t;0;0":                         "line 1: 't;0;0' is not group,topic,partition,offset",
		"t,0,0\n\nt,0,1":                "line 3: t-0 was already given the offset 0",
		"t,2,0":                         "Partition t-2 does not exist",
		"":                              "No reset plan for group g found",
	} {
		if got := reset(plan); got.exit != 1 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%q: %+v, want %q", plan, got, want)
		}
	}
}
