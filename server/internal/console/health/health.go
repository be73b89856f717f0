// Package health finds the risks in a surveyed cluster.
package health

import (
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

// mostCases is how many cases of a risk are named. The rest are counted.
const mostCases = 12

// Risk is the outcome of one check.
type Risk struct {
	words.Danger
	Tone   words.Tone
	Lesson string // its id; the course has none on the controllers' quorum
	Cases  []Case
	Count  int
	// Partial says that some of what the check needs was not to be had.
	Partial bool
	// Eclipsed says that cases are named under a worse risk, so the check has not passed even with none of its own.
	Eclipsed bool
}

// Case is one place where a risk is present.
type Case struct {
	Topic, Group string // that it concerns, if any
	Args         []any  // for the danger's Case
}

func (r *Risk) add(topic, group string, args ...any) {
	if r.Count++; r.Count <= mostCases {
		r.Cases = append(r.Cases, Case{topic, group, args})
	}
}

// OffsetsAt finds offsets by time, as the surveyor does.
type OffsetsAt func([]proto.ListOffsetsPartition) []proto.ListOffsetsResult

// Check gives the outcome of every check, the most urgent first.
func Check(l words.Language, c *survey.Cluster, offsetsAt OffsetsAt) []Risk {
	var risks []*Risk
	risk := func(danger words.Danger, tone words.Tone, lesson string) *Risk {
		risks = append(risks, &Risk{Danger: danger, Tone: tone, Lesson: lesson})
		return risks[len(risks)-1]
	}
	var (
		noQuorum        = risk(words.DangerNoQuorum, words.Failure, "")
		offline         = risk(words.DangerOffline, words.Failure, "no-leader")
		belowMinISR     = risk(words.DangerBelowMinISR, words.Failure, "min-isr")
		diskFull        = risk(words.DangerDiskFull, words.Failure, "no-leader")
		brokerOut       = risk(words.DangerBrokerOut, words.Failure, "lost-write")
		lagPast         = risk(words.DangerLagPast, words.Failure, "retention")
		controllerOut   = risk(words.DangerControllerOut, words.Risk, "")
		underReplicated = risk(words.DangerUnderReplicated, words.Risk, "slow-follower")
		diskFilling     = risk(words.DangerDiskFilling, words.Risk, "retention")
		lagNear         = risk(words.DangerLagNear, words.Risk, "retention")
		cleanupPaused   = risk(words.DangerCleanupPaused, words.Risk, "retention")
		oneReplica      = risk(words.DangerOneReplica, words.Risk, "page-cache")
		minISRAll       = risk(words.DangerMinISRAll, words.Risk, "min-isr")
		unclean         = risk(words.DangerUnclean, words.Risk, "unclean-election")
		leaderSkew      = risk(words.DangerLeaderSkew, words.Risk, "moving-load")
		keySkew         = risk(words.DangerKeySkew, words.Risk, "hot-key")
	)
	checkControllers(c, noQuorum, controllerOut)
	checkBrokers(l, c, brokerOut)
	checkDisks(c, diskFull, diskFilling)
	checkCleanup(c, cleanupPaused)
	checkPartitions(c, offline, belowMinISR, underReplicated)
	checkTopics(c, oneReplica, minISRAll, unclean)
	checkLeaders(c, leaderSkew)
	checkKeys(c, keySkew)
	checkLag(c, offsetsAt, lagPast, lagNear)
	if c.Trouble != nil {
		for _, r := range []*Risk{offline, belowMinISR, underReplicated, oneReplica, minISRAll, unclean, leaderSkew, keySkew, lagPast, lagNear} {
			r.Partial = true
		}
	}
	all := make([]Risk, len(risks))
	for i, r := range risks {
		all[i] = *r
	}
	return all
}
