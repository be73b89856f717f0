package health

import (
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

// near is the part of a retention limit that unread records may use up before that is a risk.
func near(limit int64) int64 { return limit - limit/5 }

// checkLag asks each leader which offsets are young enough to be safe, and so reads no record.
func checkLag(c *survey.Cluster, offsetsAt OffsetsAt, past, nearing *Risk) {
	type reader struct {
		group  string
		commit view.Position
		query  int
	}
	var timed []reader
	var queries []proto.ListOffsetsPartition
	asked := map[proto.TopicPartition]int{}
	warn := func(group string, commit view.Position) {
		lag, _ := c.Lag(commit)
		nearing.add("", group, group, commit.TopicPartition, words.Count(lag))
	}
	past.Partial = len(c.Groups) < len(c.Coordinators)
	for _, g := range c.Groups {
		for _, commit := range g.Committed {
			lag, known := c.Lag(commit)
			if past.Partial = past.Partial || !known; lag == 0 {
				continue
			}
			log, settings := survey.Log(c.Partition(commit.TopicPartition)), c.Topic(commit.Topic).Settings
			switch {
			case commit.Offset < log.Start:
				past.add("", g.Name, g.Name, commit.TopicPartition, words.Count(log.Start-commit.Offset))
			case settings == nil:
				nearing.Partial = true
			case settings.RetentionBytes >= 0 && float64(log.Bytes)*float64(lag)/float64(max(1, log.End-log.Start)) >= float64(near(settings.RetentionBytes)):
				warn(g.Name, commit)
			case settings.RetentionMs >= 0 && near(settings.RetentionMs) < c.AtMs:
				if _, done := asked[commit.TopicPartition]; !done {
					asked[commit.TopicPartition] = len(queries)
					queries = append(queries, proto.ListOffsetsPartition{TopicPartition: commit.TopicPartition, Timestamp: c.AtMs - near(settings.RetentionMs)})
				}
				timed = append(timed, reader{g.Name, commit, asked[commit.TopicPartition]})
			}
		}
	}
	nearing.Partial, nearing.Eclipsed = nearing.Partial || past.Partial, past.Count > 0
	young := offsetsAt(queries)
	for _, r := range timed {
		if first := young[r.query]; first.Failed() {
			nearing.Partial = true
		} else if first.Offset < 0 || r.commit.Offset < first.Offset {
			warn(r.group, r.commit)
		}
	}
}
