package sim

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func readReference(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/lab.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// sectionWith returns the part of the reference, between two headings, that first shows a verb's form.
func sectionWith(reference, verb string) string {
	form := regexp.MustCompile("(?m)^(\\| )?`lab " + verb + "[ `]")
	for _, section := range regexp.MustCompile(`(?m)^#{2,} `).Split(reference, -1) {
		if form.MatchString(section) {
			return section
		}
	}
	return ""
}

func TestTheReferenceHasEveryVerbAndFlag(t *testing.T) {
	reference := readReference(t)
	_, common, _ := strings.Cut(reference, "### Clients")
	common, _, _ = strings.Cut(common, "####")
	taken := []string{"--seed", "--json", "--swarm", "--bootstrap-server", "--timeout-ms", "--files", "--create", "--replica-assignment"}
	for old := range oldFlags {
		taken = append(taken, old[1])
	}
	for _, v := range verbs {
		section := sectionWith(reference, v.name)
		if section == "" {
			t.Errorf("lab %s is missing", v.name)
		}
		if slices.Contains(v.flagNames(), "--crash-at") {
			section += common
		}
		if v.name == "service" {
			section += sectionWith(reference, "produce")
		}
		for _, flag := range v.flagNames() {
			if !regexp.MustCompile(flag + `[^a-z-]`).MatchString(section) {
				t.Errorf("%s of lab %s is missing", flag, v.name)
			}
		}
		taken = append(taken, v.flagNames()...)
	}
	for _, flag := range regexp.MustCompile(`--[a-z][a-z-]*`).FindAllString(reference, -1) {
		if !slices.Contains(taken, flag) {
			t.Errorf("no verb takes %s", flag)
		}
	}
}

func fieldNames[T any](f fields[T]) []string { return slices.Sorted(maps.Keys(f)) }

func TestTheReferenceHasEveryFigure(t *testing.T) {
	reference := readReference(t)
	kinds := map[string][]string{
		"ledger": fieldNames(ledgerFields), "cluster": fieldNames(clusterFields), "topic": fieldNames(topicFields),
		"partition": fieldNames(partitionFields), "replica": fieldNames(replicaFields), "broker": fieldNames(brokerFields),
		"group": fieldNames(groupFields), "offset": fieldNames(offsetFields), "client": fieldNames(clientFields),
		"database": fieldNames(databaseFields), "console": fieldNames(consoleFields),
	}
	for _, form := range figureForms {
		kind, _, _ := strings.Cut(form, ".")
		rows := strings.Join(regexp.MustCompile("(?m)^\\| `"+regexp.QuoteMeta(form)+"`.*").FindAllString(reference, -1), "")
		if rows == "" || strings.HasSuffix(form, ".FIELD") && len(kinds[kind]) == 0 {
			t.Errorf("%s is missing, or this test does not know its fields", form)
		}
		if kind == "ledger" {
			_, rows, _ = strings.Cut(reference, "\n## The ledger")
		}
		for _, field := range kinds[kind] {
			if !strings.Contains(rows, "`"+field+"`") {
				t.Errorf("%s of %s is missing", field, form)
			}
		}
	}
}

func TestEveryMythHasAScript(t *testing.T) {
	const myths = 31
	for myth := 1; myth <= myths; myth++ {
		if names, _ := filepath.Glob(fmt.Sprintf("testdata/myth-%02d-*.lab", myth)); len(names) == 0 {
			t.Errorf("myth %d has none", myth)
		}
	}
}
