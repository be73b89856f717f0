package load

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/glasslog/glasslog/internal/course"
)

// catalog is a lesson's words in one language, by dotted key. List items count from 1.
type catalog struct {
	language string
	file     string
	texts    map[string]scalar
	lines    map[string]int // of every key, those of mappings and lists too
	used     map[string]bool
}

func (f *folder) readCatalogs() bool {
	for _, language := range course.Languages {
		c := &catalog{language, language + ".yaml", map[string]scalar{}, map[string]int{}, map[string]bool{}}
		source, err := f.read(c.file)
		if err != nil {
			f.mistake(c.file, 1, "%v", err)
			continue
		}
		var document yaml.Node
		if f.decode(c.file, source, &document) {
			f.flatten(c, "", document.Content[0])
			f.catalogs = append(f.catalogs, c)
		}
	}
	return len(f.catalogs) == len(course.Languages)
}

func (f *folder) flatten(c *catalog, key string, node *yaml.Node) {
	child := func(name string, line int, value *yaml.Node) {
		if key != "" {
			name = key + "." + name
		}
		if first, seen := c.lines[name]; seen {
			f.mistake(c.file, line, "%s is already given on line %d", name, first)
			return
		}
		c.lines[name] = line
		f.flatten(c, name, value)
	}
	switch node.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Kind != yaml.ScalarNode {
				f.mistake(c.file, pair[0].Line, "quote text that starts with a placeholder")
				continue
			}
			child(pair[0].Value, pair[0].Line, pair[1])
		}
	case yaml.SequenceNode:
		for i, item := range node.Content {
			child(strconv.Itoa(i+1), item.Line, item)
		}
	default:
		var text scalar
		if text.UnmarshalYAML(node) != nil {
			f.mistake(c.file, node.Line, "write the text out: aliases are not supported")
		}
		c.texts[key] = text
	}
}

// lineNear is the line of key or, if it is missing, of the mapping that should hold it.
func (c *catalog) lineNear(key string) int {
	for c.lines[key] == 0 && strings.Contains(key, ".") {
		key = key[:strings.LastIndex(key, ".")]
	}
	return c.lines[key]
}

// figures says which placeholders a text may hold.
type figures int

const (
	noFigures    figures = iota
	finalFigures         // from the end of a run of its own, which has no Act goals
	anyFigures
)

// words finds a text in every language, and holds each to the placeholders of the first.
func (f *folder) words(key string, allowed figures, render func(*catalog, scalar) string) map[string]string {
	words := map[string]string{}
	var first []string
	for i, c := range f.catalogs {
		text := c.texts[key]
		c.used[key] = true
		if strings.TrimSpace(text.value) == "" {
			f.mistake(c.file, c.lineNear(key), "%s is missing", key)
			continue
		}
		names := f.placeholders(c, text, allowed)
		if i == 0 {
			first = names
		} else if !slices.Equal(names, first) {
			f.mistake(c.file, text.line, "%s has the placeholders %v, but in %s it has %v", key, names, f.catalogs[0].file, first)
		}
		words[c.language] = render(c, text)
	}
	return words
}

// missed is a goal's text for a run that fails it. All languages have one, or none does.
func (f *folder) missed(key string) course.HTML {
	if !slices.ContainsFunc(f.catalogs, func(c *catalog) bool { return c.texts[key].value != "" }) {
		return nil
	}
	return f.inline(key, finalFigures)
}

// placeholders checks those of a text, and returns them as a sorted set.
func (f *folder) placeholders(c *catalog, text scalar, allowed figures) []string {
	var names []string
	for n, line := range strings.Split(text.value, "\n") {
		at := text.line + n
		found := course.Placeholders(line)
		if len(found) != strings.Count(line, "{{") {
			f.mistake(c.file, at, "a placeholder must close with }} on its own line")
		}
		for _, p := range found {
			switch {
			case allowed == noFigures:
				f.mistake(c.file, at, "this text cannot hold a placeholder")
			case p.Goal != "" && allowed == finalFigures:
				f.mistake(c.file, at, "this outcome takes figures from the end of its own run: leave out @%s", p.Goal)
			case p.Goal != "" && !slices.Contains(f.goals, p.Goal):
				f.mistake(c.file, at, "no act step has a goal %q", p.Goal)
			}
			figure := p.Figure
			if allowed == finalFigures {
				figure = strings.TrimPrefix(figure, course.GrowthPrefix)
			}
			f.checkFigure(c.file, at, figure)
			names = append(names, strings.TrimSuffix(p.Figure+"@"+p.Goal, "@"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *folder) plain(key string) course.Text {
	return f.words(key, noFigures, func(_ *catalog, text scalar) string { return strings.TrimSpace(text.value) })
}

func (f *folder) block(key string, allowed figures) course.HTML {
	return f.words(key, allowed, func(c *catalog, text scalar) string { return f.render(c, text, false) })
}

func (f *folder) inline(key string, allowed figures) course.HTML {
	return f.words(key, allowed, func(c *catalog, text scalar) string { return f.render(c, text, true) })
}

func (f *folder) hints(key string) []course.HTML {
	return f.list(key, func(item string) course.HTML { return f.block(item, anyFigures) })
}

func (f *folder) notes(key string) []course.HTML {
	return f.list(key, func(item string) course.HTML { return f.inline(item, noFigures) })
}

// list takes as many items as the first language has.
func (f *folder) list(key string, read func(item string) course.HTML) []course.HTML {
	var items []course.HTML
	for n := 1; f.catalogs[0].lines[key+"."+strconv.Itoa(n)] > 0; n++ {
		items = append(items, read(key+"."+strconv.Itoa(n)))
	}
	return items
}

func (f *folder) refuseUnusedText() {
	for _, c := range f.catalogs {
		for _, key := range slices.Sorted(maps.Keys(c.texts)) {
			if !c.used[key] {
				f.mistake(c.file, c.lines[key], "nothing in the lesson uses %s", key)
			}
		}
	}
}
