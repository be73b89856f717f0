package controller

import (
	"cmp"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// The pause between rounds doubles from the first of these to the second.
const (
	minSurveyPause = 20 * time.Millisecond
	maxSurveyPause = time.Second
)

// survey finds leaders for partitions whose every eligible replica restarted uncleanly.
// When all of those are in service again, a round asks them where their logs end. It asks
// the other live replicas too, since one of them may have kept what the rest lost.
type survey struct {
	running bool // a round is under way, or the pause after it
	links   []*host.Link
	pause   time.Duration
	timer   host.Timer
}

// report is one broker's account of one replica.
type report struct {
	proto.ReplicaLog
	broker proto.NodeID
	epoch  proto.BrokerEpoch
}

// exceeds goes by the last epoch and then the end. A log that retention has emptied has no epoch,
// but all before its end was committed, so there the ends alone decide.
func (r *report) exceeds(other *report) bool {
	epochs, ends := cmp.Compare(r.LastEpoch, other.LastEpoch), cmp.Compare(r.EndOffset, other.EndOffset)
	if r.LastEpoch == record.NoEpoch || other.LastEpoch == record.NoEpoch {
		return cmp.Or(ends, epochs) > 0
	}
	return cmp.Or(epochs, ends) > 0
}

func (s *survey) cancel() {
	stop(s.timer)
	for _, link := range s.links {
		link.Close()
	}
	s.links = nil
}

// startSurvey is called whenever a broker has come into service. Rounds then follow one
// another for as long as there is something to ask.
func (c *Controller) startSurvey() {
	s := &c.term.survey
	s.pause = minSurveyPause
	if !s.running {
		c.surveyRound()
	}
}

// surveyQuestions gives the partitions to ask each broker about.
func (s *state) surveyQuestions() map[proto.NodeID][]proto.PartitionID {
	questions := map[proto.NodeID][]proto.PartitionID{}
	absent := func(id proto.NodeID) bool { return !s.image.Active(id) }
	for _, p := range s.allPartitions {
		if (policy{safe: s.settings.Safe}).needsSurvey(p) && !slices.ContainsFunc(p.LastKnownELR, absent) {
			for _, id := range p.Replicas {
				if !absent(id) {
					questions[id] = append(questions[id], p.PartitionID)
				}
			}
		}
	}
	return questions
}

func (c *Controller) surveyRound() {
	s, questions := &c.term.survey, c.state.surveyQuestions()
	s.running = len(questions) > 0
	reports, waiting := map[proto.PartitionID][]report{}, len(questions)
	for _, broker := range c.state.image.Brokers() {
		if questions[broker.ID] == nil {
			continue
		}
		link := host.NewLink(c.env, broker.Address)
		s.links = append(s.links, link)
		request := &proto.ReplicaLogsRequest{Partitions: questions[broker.ID]}
		host.Ask(link, request, c.state.settings.ControllerRequestTimeout, func(answer *proto.ReplicaLogsResponse, err error) {
			if err == nil {
				for _, log := range answer.Partitions {
					reports[log.PartitionID] = append(reports[log.PartitionID], report{log, broker.ID, answer.BrokerEpoch})
				}
			}
			if waiting--; waiting == 0 {
				c.endSurveyRound(reports)
			}
		})
	}
}

func (c *Controller) endSurveyRound(reports map[proto.PartitionID][]report) {
	s := &c.term.survey
	s.cancel()
	c.submit(nil, func(ch *change) proto.Response {
		for topic, p := range ch.allPartitions {
			if len(reports[p.PartitionID]) == 0 {
				continue
			}
			if e := ch.election(topic, p); e.needsSurvey(p) {
				if e.longest = ch.longestLog(p, reports[p.PartitionID]); e.longest != proto.NoNode {
					ch.hold(topic, e, event.BrokerReturned)
				}
			}
		}
		ch.then = func() {
			s.timer = c.env.After(s.pause, c.surveyRound)
			s.pause = min(2*s.pause, maxSurveyPause)
		}
		return nil
	})
}

// longestLog returns the replica that exceeds the others, or NoNode unless
// all of the last known ELR have given an account that still holds. An account holds if it
// is from the broker's present process, and was given after the broker learnt that the
// partition has no leader, since only then has the log stopped changing.
func (s *state) longestLog(p *metadata.Partition, reports []report) proto.NodeID {
	var best *report
	var outsiders []*report
	for _, id := range p.Replicas {
		at := slices.IndexFunc(reports, func(r report) bool {
			return r.broker == id && !r.Failed() && r.LeaderEpoch == p.LeaderEpoch &&
				s.image.Active(id) && r.epoch == s.image.Broker(id).Epoch
		})
		switch {
		case at < 0 && slices.Contains(p.LastKnownELR, id):
			return proto.NoNode
		case at < 0:
		case !slices.Contains(p.LastKnownELR, id):
			outsiders = append(outsiders, &reports[at])
		case best == nil || reports[at].exceeds(best):
			best = &reports[at]
		}
	}
	// An outsider must be seen to hold all that the best does. A later epoch is no proof: its
	// leader may have lacked earlier records that were committed after it.
	for _, r := range outsiders {
		if r.EndOffset > best.EndOffset && (r.LastEpoch == best.LastEpoch || best.EndOffset == 0) {
			best = r
		}
	}
	return best.broker
}
