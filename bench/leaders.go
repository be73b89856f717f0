package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// metric returns a node's series that has the name and, unless that is empty, the label. One that is absent is 0.
func (c *cluster) metric(node int, name, label string) (float64, error) {
	text, err := c.get(node, "/metrics")
	for line := range strings.Lines(text) {
		if series, value, _ := strings.Cut(line, "} "); strings.HasPrefix(series, name+"{") && strings.Contains(series, label) {
			return strconv.ParseFloat(strings.TrimSpace(value), 64)
		}
	}
	return 0, err
}

// activeController returns the node that leads the controllers.
func (c *cluster) activeController() (int, error) {
	for node := range c.seeds {
		if active, err := c.metric(node, "glasslog_controller_active", ""); err != nil || active == 1 {
			return node, err
		}
	}
	return 0, errors.New("no controller is active")
}

// pickLeader returns a node that leads some of a topic's partitions, and also the controllers or else not.
func (c *cluster) pickLeader(topic string, ofControllers bool) (int, error) {
	controller, err := c.activeController()
	if err != nil {
		return 0, err
	}
	partitions, err := c.describe(topic)
	if err != nil {
		return 0, err
	}
	for _, p := range partitions {
		if node := int(p.Leader) - 1; node >= 0 && (node == controller) == ofControllers {
			return node, nil
		}
	}
	return 0, fmt.Errorf("no leader suits, with %s as the active controller", nodeName(controller))
}

// countElections returns the sum of a topic's leader epochs, and how often a controller has taken the lead.
func (c *cluster) countElections(topic string) (ofPartitions, ofControllers float64, err error) {
	partitions, err := c.describe(topic)
	if err != nil {
		return 0, 0, err
	}
	for _, p := range partitions {
		ofPartitions += float64(p.LeaderEpoch)
	}
	for node := range c.seeds {
		won, err := c.metric(node, "glasslog_events_total", `kind="controller_elected"`)
		if err != nil {
			return 0, 0, err
		}
		ofControllers += won
	}
	if ofControllers == 0 {
		return 0, 0, errors.New("the metrics do not count even the first controller's election")
	}
	return ofPartitions, ofControllers, nil
}
