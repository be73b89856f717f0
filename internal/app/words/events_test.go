package words

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// vocabulary is package event as its source declares it, so that nothing new can be missed.
type vocabulary struct {
	kinds     map[string]string   // kind: type
	fields    map[string][]string // type: field names
	constants map[string][]string // type: values
}

func readVocabulary(t *testing.T) vocabulary {
	v := vocabulary{map[string]string{}, map[string][]string{}, map[string][]string{}}
	names, _ := filepath.Glob("../../core/event/*.go")
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			v.note(node)
		}
	}
	if len(v.kinds) == 0 {
		t.Fatal("found no events")
	}
	return v
}

func (v vocabulary) note(node ast.Node) {
	switch n := node.(type) {
	case *ast.FuncDecl:
		if n.Name.Name == "Kind" {
			v.kinds[literal(n.Body.List[0].(*ast.ReturnStmt).Results[0])] = n.Recv.List[0].Type.(*ast.Ident).Name
		}
	case *ast.TypeSpec:
		if s, ok := n.Type.(*ast.StructType); ok {
			for _, field := range s.Fields.List {
				for _, name := range field.Names {
					v.fields[n.Name.Name] = append(v.fields[n.Name.Name], name.Name)
				}
			}
		}
	case *ast.ValueSpec:
		if name, ok := n.Type.(*ast.Ident); ok && len(n.Values) == 1 {
			v.constants[name.Name] = append(v.constants[name.Name], literal(n.Values[0]))
		}
	}
}

func literal(e ast.Expr) string {
	text, _ := strconv.Unquote(e.(*ast.BasicLit).Value)
	return text
}

func bilingual(p Phrase) bool {
	han := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	return p.en != "" && !strings.ContainsFunc(p.en, han) && strings.ContainsFunc(p.zh, han)
}

func placeholders(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
}

func TestEveryEventHasAWordingInBothLanguages(t *testing.T) {
	v := readVocabulary(t)
	for kind, typeName := range v.kinds {
		ways := wordings(kind)
		if len(ways) == 0 || ways[len(ways)-1].when != nil {
			t.Errorf("%s: event.%s has no wording that always applies", kind, typeName)
		}
		for _, w := range ways {
			if !bilingual(Phrase{w.en, w.zh}) || !slices.Equal(placeholders(w.en), placeholders(w.zh)) {
				t.Errorf("%s: the languages do not give the same facts: %q, %q", kind, w.en, w.zh)
			}
			for _, match := range placeholder.FindAllStringSubmatch(w.en, -1) {
				for _, name := range match[1:] {
					if name != "" && name != "Source" && !slices.Contains(v.fields[typeName], name) {
						t.Errorf("%s: event.%s has no field %s", kind, typeName, name)
					}
				}
			}
		}
	}
}

func TestEveryCauseAndRuleHasAWording(t *testing.T) {
	v := readVocabulary(t)
	for _, cause := range v.constants["Cause"] {
		if !bilingual(causes[event.Cause(cause)]) {
			t.Errorf("the cause %s lacks a wording", cause)
		}
	}
	for _, cause := range v.constants["DeliveryCause"] {
		if !bilingual(deliveryCauses[event.DeliveryCause(cause)]) {
			t.Errorf("the delivery cause %s lacks a wording", cause)
		}
	}
	for _, fault := range v.constants["Fault"] {
		if !bilingual(faults[event.Fault(fault)]) {
			t.Errorf("the fault %s lacks a wording", fault)
		}
	}
	for _, rule := range v.constants["Election"] {
		if !bilingual(elections[event.Election(rule)]) {
			t.Errorf("the election rule %s lacks a wording", rule)
		}
	}
}

func TestEventsAreFilledInFromTheirFields(t *testing.T) {
	orders := proto.TopicPartition{Topic: "orders"}
	for _, c := range []struct {
		event  event.Event
		tone   Tone
		en, zh string
	}{
		{event.LogTruncated{Partition: orders, From: 11, To: 8, HighWatermark: 8}, Risk, "offsets 8 to 10 from orders-0", "offset 8 至 10"},
		{event.LogTruncated{Partition: orders, From: 9, To: 8, HighWatermark: 9}, Failure, "cut offset 8 from", "的 offset 8，"},
		{event.BrokerFenced{Cause: event.SessionExpired, SessionTimeoutMs: 9000}, Risk, "for 9 s", "9 秒"},
		{event.ISRChanged{From: []proto.NodeID{1, 2}, To: []proto.NodeID{2}, MinISR: 2}, Risk, "{1, 2} to {2}", "{1, 2} 变为 {2}"},
		{event.WriteRefused{Code: proto.NotEnoughReplicas}, Risk, "NOT_ENOUGH_REPLICAS", "NOT_ENOUGH_REPLICAS"},
		{event.LinkHeld{From: "2", To: "shop"}, Risk, "broker 2 sends to shop", "从 broker 2 到 shop"},
		{event.TopicDeleted{Topic: "{Topic}%d"}, Plain, "Topic {Topic}%d was", "topic {Topic}%d。"},
	} {
		for language, want := range map[Language]string{English: c.en, Chinese: c.zh} {
			if got, tone := language.Event(event.Entry{Event: c.event}); !strings.Contains(got, want) || tone != c.tone {
				t.Errorf("got %q (%s), want %q in it (%s)", got, tone, want, c.tone)
			}
		}
	}
}
