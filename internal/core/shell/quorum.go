package shell

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/glasslog/glasslog/internal/core/proto"
)

func runMetadataQuorum(s *Session, o *options) error {
	connection := o.adminFlags()
	o.flag("status", "after describe: show the leader and the voters")
	o.flag("replication", "after describe: show how far each controller's log has come")
	id := o.number("controller-id", 0, math.MaxInt32, "after add-controller or remove-controller: the controller's node `ID`")
	directory := o.text("controller-directory-id", "its directory's `ID`, to make sure of the right one")
	action := o.action("describe", "add-controller", "remove-controller")
	err := o.parse()
	switch {
	case err != nil:
	case action == "":
		err = misuse("Command must include exactly one action: describe, add-controller, remove-controller")
	case action == "describe" && (o.count("status", "replication") != 1 || o.has("controller-id", "controller-directory-id")):
		err = misuse("describe takes either --status or --replication")
	case action != "describe":
		err = cmp.Or(o.require("controller-id"), o.exclude("controller-id", "status", "replication"))
	}
	if err != nil {
		return err
	}
	return s.withAdmin(connection, func(a *admin) error {
		if action != "describe" {
			return a.alterControllers(&proto.AlterControllersRequest{
				Controller: proto.NodeID(*id), Remove: action == "remove-controller", DirectoryID: strings.TrimSpace(*directory),
			})
		}
		quorum, err := ask[*proto.DescribeControllersResponse](a, &proto.DescribeControllersRequest{})
		if err != nil {
			return err
		}
		if o.has("status") {
			s.printQuorumStatus(quorum)
			return nil
		}
		return s.printQuorumReplication(quorum)
	})
}

// action takes the first of some words out of the arguments, and returns it or "".
func (o *options) action(words ...string) string {
	o.actions = words
	at := slices.IndexFunc(o.args, func(arg string) bool { return slices.Contains(words, arg) })
	if at < 0 {
		return ""
	}
	word := o.args[at]
	o.args = slices.Concat(o.args[:at], o.args[at+1:])
	return word
}

func (a *admin) alterControllers(request *proto.AlterControllersRequest) error {
	if _, err := ask[*proto.AlterControllersResponse](a, request); err != nil {
		return err
	}
	if request.Remove {
		a.s.printf("Removed controller %d. It may be stopped now.\n", request.Controller)
	} else {
		a.s.printf("Added controller %d.\n", request.Controller)
	}
	return nil
}

func quorumLeader(quorum *proto.DescribeControllersResponse) proto.ControllerState {
	for _, c := range quorum.Controllers {
		if c.ID == quorum.Leader && c.Voter {
			return c
		}
	}
	return proto.ControllerState{}
}

func quorumLag(c, leader proto.ControllerState) int64 {
	return max(int64(leader.EndOffset)-int64(c.EndOffset), 0)
}

func (s *Session) printQuorumStatus(quorum *proto.DescribeControllersResponse) {
	var lag, lagMs int64
	var voters, observers []string
	leader := quorumLeader(quorum)
	for _, c := range quorum.Controllers {
		text := fmt.Sprintf(`{"id": %d, "directoryId": %q, "endpoints": [%q]}`, c.ID, c.DirectoryID, c.Address)
		if !c.Voter {
			observers = append(observers, text)
			continue
		}
		voters = append(voters, text)
		if behind := quorumLag(c, leader); behind > lag {
			if lag, lagMs = behind, -1; c.CaughtUpAtMs >= 0 {
				lagMs = leader.CaughtUpAtMs - c.CaughtUpAtMs
			}
		}
	}
	line := func(name string, value any) { s.printf("%-24s%v\n", name+":", value) }
	line("ClusterId", quorum.ClusterID)
	line("LeaderId", quorum.Leader)
	line("LeaderEpoch", quorum.Term)
	line("HighWatermark", quorum.HighWatermark)
	line("MaxFollowerLag", lag)
	line("MaxFollowerLagTimeMs", lagMs)
	line("CurrentVoters", "["+strings.Join(voters, ", ")+"]")
	line("CurrentObservers", "["+strings.Join(observers, ", ")+"]")
}

func (s *Session) printQuorumReplication(quorum *proto.DescribeControllersResponse) error {
	table := tabwriter.NewWriter(s.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NodeId\tDirectoryId\tLogEndOffset\tLag\tLastFetchTimestamp\tLastCaughtUpTimestamp\tStatus")
	leader := quorumLeader(quorum)
	for _, c := range quorum.Controllers {
		status := "Observer"
		if c == leader {
			status = "Leader"
		} else if c.Voter {
			status = "Follower"
		}
		fmt.Fprintf(table, "%d\t%s\t%d\t%d\t%d\t%d\t%s\n", c.ID, c.DirectoryID, c.EndOffset, quorumLag(c, leader), c.HeardAtMs, c.CaughtUpAtMs, status)
	}
	return table.Flush()
}
