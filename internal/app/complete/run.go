package complete

import (
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/sim/script"
	"github.com/glasslog/glasslog/internal/core/view"
)

// figures completes a figure one part at a time, as all of them would be too many to read.
func figures(word string, cluster view.Cluster) (all []string) {
	for _, figure := range sim.FigureForms() {
		parts := strings.Split(figure.Form, ".")
		if len(parts) == 1 {
			all = append(all, figure.Form+" ")
			continue
		}
		heads := []string{parts[0] + "."}
		for i, part := range parts[1:] {
			var longer []string
			for _, head := range heads {
				switch {
				case !strings.HasPrefix(word, head):
					all = append(all, head)
				case i == len(parts)-2:
					longer = append(longer, prefixed(head, ended(figure.Fields, " "))...)
				default:
					longer = append(longer, prefixed(head, ended(subjects(part, cluster), "."))...)
				}
			}
			heads = longer
		}
		all = append(all, heads...)
	}
	return all
}

func prefixed(head string, words []string) []string {
	for i := range words {
		words[i] = head + words[i]
	}
	return words
}

// subjects lists what a part of a figure's form may stand for.
func subjects(part string, cluster view.Cluster) (names []string) {
	switch part {
	case "T":
		return topics(cluster)
	case "G":
		return groups(cluster)
	case "ID", "BROKER":
		return processes(cluster, view.Broker)
	case "NAME":
		return processes(cluster, view.Producer, view.Consumer)
	case "T-N":
		for _, topic := range cluster.Topics {
			for number := range topic.Partitions {
				names = append(names, topic.Name+"-"+strconv.Itoa(number))
			}
		}
	}
	return names
}

func topics(cluster view.Cluster) (names []string) {
	for _, topic := range cluster.Topics {
		names = append(names, topic.Name)
	}
	return names
}

// groups leaves out a name that would need quoting.
func groups(cluster view.Cluster) (names []string) {
	for _, group := range cluster.Groups {
		if script.Quote(group.Name) == group.Name {
			names = append(names, group.Name)
		}
	}
	return names
}

// processes lists those with any of the roles or, without roles, all.
func processes(cluster view.Cluster, roles ...view.Role) (names []string) {
	for _, p := range cluster.Processes {
		if len(roles) == 0 || slices.Contains(roles, p.Role) {
			names = append(names, p.Name)
		}
	}
	return names
}
