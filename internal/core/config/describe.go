package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Offered lists the values to choose from, if they are few.
func (s *Setting) Offered() []string {
	values := slices.Clone(s.Choices)
	if s.Type == Boolean {
		values = []string{"true", "false"}
	}
	return slices.DeleteFunc(values, func(v string) bool { return slices.Contains(s.RefusedValues, v) })
}

// Accepts says in a few words which values the setting takes.
func (s *Setting) Accepts() string {
	switch offered := s.Offered(); {
	case len(offered) > 0:
		return strings.Join(offered, ", ")
	case s.Type == String || s.Type == List:
		return "text"
	case s.Max != 0:
		return fmt.Sprintf("%d to %d", s.Min, s.Max)
	}
	return fmt.Sprintf("%s, from %d", s.Type, s.Min)
}

// Describe lists the settings in force by name.
func (p *Producer) Describe() []proto.ConfigEntry {
	return describeClient(producerSection, p.given, Values{
		"enable.idempotence":  strconv.FormatBool(p.Idempotent),
		"delivery.timeout.ms": strconv.FormatInt(p.DeliveryTimeout.Milliseconds(), 10),
	})
}

// Describe lists the settings in force by name.
func (c *Consumer) Describe() []proto.ConfigEntry {
	return describeClient(consumerSection, c.given, Values{"enable.auto.commit": strconv.FormatBool(c.AutoCommit)})
}

// describeClient takes from settled the defaults that depend on other settings.
func describeClient(part *section, given, settled Values) (entries []proto.ConfigEntry) {
	for _, s := range part.accepted {
		value, source := cmp.Or(settled[s.Name], s.Default), proto.DefaultSource
		if text, ok := given[s.Name]; ok {
			value, source = text, proto.StaticSource
		}
		entries = append(entries, proto.ConfigEntry{ConfigValue: proto.ConfigValue{Name: s.Name, Value: value}, Source: source, ReadOnly: true})
	}
	return entries
}
