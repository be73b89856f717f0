package main

var (
	p50      = &column{"p50, ms", 2}
	p99      = &column{"p99, ms", 2}
	p999     = &column{"p99.9, ms", 2}
	lateness = &column{"The sender's own lateness, p99, ms", 2}
)

var latency = &scenario{
	name:    "latency",
	title:   "From when a send was due until it is confirmed, at 20,000 records/s",
	rounds:  7, // one stall of the machine decides a round's tail
	systems: []string{"jetstream-3", "glasslog-kafka-3", "glasslog-safe-3", givenKafka},
	suits:   func(s system) bool { return s.kind != limitKind },
	measure: measureLatency,
	columns: []*column{p50, p99, p999, lateness},
	targets: []target{{of: p99, system: "glasslog-kafka-3", over: &base{system: "jetstream-3"}, bound: 1}},
}

func measureLatency(t *trial) (figures, error) {
	b, err := t.system.connect(t)
	if err != nil {
		return nil, err
	}
	sending, confirming, err := t.runPaced(b, 20_000)
	if err != nil {
		return nil, err
	}
	return figures{
		p50:      milliseconds(quantile(confirming, 500)),
		p99:      milliseconds(quantile(confirming, 990)),
		p999:     milliseconds(quantile(confirming, 999)),
		lateness: milliseconds(quantile(sending, 990)),
	}, nil
}
