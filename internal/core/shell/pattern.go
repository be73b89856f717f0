package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/proto"
)

const maxPatternBytes = 64 << 10

// pattern selects topics. The zero value selects all.
type pattern struct {
	exact      string // if the pattern is one topic's name
	expression *regexp.Regexp
}

// parsePattern reads a list, with commas, of regular expressions that must match a whole name.
// One that is a legal topic name stands only for itself, so deleting a.b can never delete a_b.
func parsePattern(flag, text string) (pattern, error) {
	if len(text) > maxPatternBytes {
		return pattern{}, misuse("The argument of option --%s is longer than %d bytes", flag, maxPatternBytes)
	}
	var p pattern
	parts := items(text)
	for i, part := range parts {
		if status := proto.CheckTopicName(part); !status.Failed() {
			parts[i] = regexp.QuoteMeta(part)
			if len(parts) == 1 {
				p.exact = part
			}
		}
	}
	var err error
	if p.expression, err = regexp.Compile(strings.Join(parts, "|")); err != nil {
		return pattern{}, misuse("Invalid argument of option --%s: %s", flag, excerpt(err.Error()))
	}
	p.expression.Longest()
	return p, nil
}

func (p pattern) matches(name string) bool {
	return p.expression == nil || p.expression.FindString(name) == name
}

func (p pattern) request() *proto.MetadataRequest {
	if p.exact != "" {
		return &proto.MetadataRequest{Topics: []string{p.exact}}
	}
	return &proto.MetadataRequest{AllTopics: true}
}

// pick returns the existing topics that match.
func (p pattern) pick(response *proto.MetadataResponse) ([]proto.TopicMetadata, error) {
	var topics []proto.TopicMetadata
	for _, topic := range response.Topics {
		switch {
		case topic.Code == proto.UnknownTopicOrPartition || !p.matches(topic.Name):
		case topic.Failed():
			return nil, topic.Err()
		default:
			topics = append(topics, topic)
		}
	}
	return topics, nil
}

// topics returns the matching topics, by name.
func (a *admin) topics(p pattern) ([]proto.TopicMetadata, error) {
	response, err := ask[*proto.MetadataResponse](a, p.request())
	if err != nil {
		return nil, err
	}
	return p.pick(response)
}

func withoutInternal(topics []proto.TopicMetadata) []proto.TopicMetadata {
	return slices.DeleteFunc(topics, func(t proto.TopicMetadata) bool { return proto.IsInternalTopic(t.Name) })
}
