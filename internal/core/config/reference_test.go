package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/settings.md from the table")

const referencePath = "../../../docs/settings.md"

func TestReferencePageIsCurrent(t *testing.T) {
	want := referencePage()
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Fatal("docs/settings.md is stale: run go test ./internal/core/config -update")
	}
}

const referenceIntro = `# Settings

<!-- Generated from internal/core/config by: go test ./internal/core/config -update -->

Names and defaults are Kafka 4.1's unless a row says otherwise; a server has [shorter timers](server.md#a-cluster). A setting is honoured or refused by
name; the few that cannot matter are accepted and listed as having no effect. Stray spaces, and the
case of booleans and choices, make no difference. A time above 100 years means never.

A topic's own value wins, then the broker's, then the cluster's default, then the value that the
node started with, then the default below.
`

func referencePage() string {
	var page strings.Builder
	page.WriteString(referenceIntro)
	for _, part := range []struct {
		title, intro string
		scope        Scope
	}{
		{"Topic", "Set with `topics --create --config` or `configs --alter --topic`. Without a value of its own, a topic takes the broker setting's.", TopicScope},
		{"Broker", "Set with `serve --config` or `lab cluster --config`. Those marked *cluster* also change with `configs --alter --broker-defaults`, " +
			"and those marked *broker* with that or `--broker ID`.", StaticScope},
		{"Producer", "The console producer has [a few other defaults](commands.md#console-producer).", ProducerScope},
		{"Consumer", "", ConsumerScope},
		{"Admin commands", "Read from the file that `--command-config` names.", AdminScope},
	} {
		fmt.Fprintf(&page, "\n## %s\n\n", part.title)
		if part.intro != "" {
			page.WriteString(part.intro + "\n\n")
		}
		writeHonoured(&page, part.scope)
		writeNotes(&page, part.scope, "Accepted, with no effect", func(s *Setting) (string, bool) { return s.Help, s.Ignored })
		writeNotes(&page, part.scope, "Refused", func(s *Setting) (string, bool) { return s.Refusal + ".", s.Refusal != "" })
	}
	return page.String()
}

func writeHonoured(page *strings.Builder, scope Scope) {
	extra := map[Scope]string{TopicScope: "Broker setting", StaticScope: "Changes at"}[scope]
	if extra == "" {
		page.WriteString("| Name | Values | Default | Meaning |\n|---|---|---|---|\n")
	} else {
		fmt.Fprintf(page, "| Name | Values | Default | %s | Meaning |\n|---|---|---|---|---|\n", extra)
	}
	for _, s := range Settings(scope) {
		if s.Refused() || s.Ignored {
			continue
		}
		cells := []string{"`" + s.Name + "`", s.Accepts(), defaultText(s)}
		switch scope {
		case TopicScope:
			cells = append(cells, strings.ReplaceAll("`"+s.Counterpart+"`", "``", ""))
		case StaticScope:
			cells = append(cells, map[Scope]string{readOnly: "restart", clusterWide: "cluster", perBroker: "broker"}[s.Scope])
		}
		fmt.Fprintf(page, "| %s | %s |\n", strings.Join(cells, " | "), meaning(s, scope))
	}
}

func meaning(s *Setting, scope Scope) string {
	for _, topic := range topicEntries {
		if scope == StaticScope && topic.Counterpart == s.Name {
			return "The default of a topic's `" + topic.Name + "`."
		}
	}
	return s.Help
}

func defaultText(s *Setting) string {
	if s.Default == "" && len(s.Fallbacks) > 0 {
		return "`" + strings.Join(s.Fallbacks, "`, then `") + "`"
	}
	return s.Default
}

// writeNotes lists the settings that have a note, gathered by that note.
func writeNotes(page *strings.Builder, scope Scope, title string, note func(*Setting) (string, bool)) {
	var notes []string
	names := map[string][]string{}
	for _, s := range Settings(scope) {
		text, ok := note(s)
		if !ok {
			continue
		}
		if names[text] == nil {
			notes = append(notes, text)
		}
		name := "`" + s.Name + "`"
		if len(s.RefusedValues) > 0 {
			name += " set to " + strings.Join(s.RefusedValues, " or ")
		}
		names[text] = append(names[text], name)
	}
	if len(notes) > 0 {
		fmt.Fprintf(page, "\n| %s | Why |\n|---|---|\n", title)
	}
	for _, text := range notes {
		fmt.Fprintf(page, "| %s | %s |\n", strings.Join(names[text], ", "), text)
	}
}
