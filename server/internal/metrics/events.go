package metrics

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// events counts the engine's decisions.
type events struct {
	kinds, elections, isrChanges *prometheus.CounterVec
	unclean                      prometheus.Counter
}

func (m *events) define(add promauto.Factory) {
	m.kinds = add.NewCounterVec(prometheus.CounterOpts{
		Name: "glasslog_events_total", Help: "Decisions of the engine, by the names that they have in the log.",
	}, []string{"kind"})
	m.elections = add.NewCounterVec(prometheus.CounterOpts{
		Name: "glasslog_leader_elections_total", Help: "Partition leaders that this controller elected, by the rule that picked them.",
	}, []string{"rule"})
	m.unclean = add.NewCounter(prometheus.CounterOpts{
		Name: "glasslog_unclean_leader_elections_total", Help: "Elections of a replica that may lack confirmed records.",
	})
	m.isrChanges = add.NewCounterVec(prometheus.CounterOpts{
		Name: "glasslog_isr_changes_total", Help: "Changes to an ISR that this controller committed.",
	}, []string{"direction"})

	// Prometheus sees no increase in a series that begins at 1, so those worth an alert begin at 0.
	for _, e := range []event.Event{
		event.ControllerElected{}, event.BrokerFenced{}, event.RebalanceStarted{},
		event.DamageFound{}, event.LogShortened{}, event.DiskFailed{}, event.CompactionFailed{},
	} {
		m.kinds.WithLabelValues(e.Kind())
	}
	for _, rule := range []event.Election{
		event.FromISR, event.Preferred, event.FromELR, event.LongestLog, event.LastKnownLeader, event.AnyReplica,
	} {
		m.elections.WithLabelValues(string(rule))
	}
	m.isrChanges.WithLabelValues("shrink")
	m.isrChanges.WithLabelValues("expand")
}

// Event counts one decision.
func (m *events) Event(e event.Event) {
	m.kinds.WithLabelValues(e.Kind()).Inc()
	switch e := e.(type) {
	case event.LeaderElected:
		m.elections.WithLabelValues(string(e.Rule)).Inc()
		if e.Rule.Unclean() {
			m.unclean.Inc()
		}
	case event.ISRChanged:
		if lacksAny(e.To, e.From) {
			m.isrChanges.WithLabelValues("shrink").Inc()
		}
		if lacksAny(e.From, e.To) {
			m.isrChanges.WithLabelValues("expand").Inc()
		}
	}
}

func lacksAny(set, of []proto.NodeID) bool {
	return slices.ContainsFunc(of, func(id proto.NodeID) bool { return !slices.Contains(set, id) })
}
