package server_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	module     = "github.com/glasslog/glasslog/"
	apiListing = "testdata/api.txt"
)

var updateAPI = flag.Bool("update-api", false, "add what is new to "+apiListing)

// A line of the listing is a promise. -update-api adds lines, and never takes one away.
func TestTheExportedAPIOnlyGrows(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes},
		module+"server", module+"server/client", module+"server/servertest", module+"lessons", module+"static")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages cannot be loaded:", err)
	}
	var public []*types.Package
	for _, p := range loaded {
		public = append(public, p.Types)
	}
	text, err := os.ReadFile(apiListing)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	now := listAPI(public...)
	if broken := missing(promised, now); len(broken) > 0 {
		t.Fatalf("programs may depend on these, which are gone or changed:\n%s", strings.Join(broken, "\n"))
	}
	if *updateAPI {
		if err := os.WriteFile(apiListing, []byte(strings.Join(now, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if added := missing(now, promised); len(added) > 0 {
		t.Fatalf("these are new; to promise them, run go test ./server -run ExportedAPI -update-api\n%s", strings.Join(added, "\n"))
	}
}

func TestBreaksAreToldFromAdditions(t *testing.T) {
	const source = `package p
type hidden struct{ Field int; private bool }
func (hidden) Method(a int) {}
type Alias = hidden
type result struct{ Deep string }
type base struct{ Promoted int }
type Outer struct{ base }
type Face interface{ Do() }
type Kind int8
const Limit = 3
func Open(name string) []*result { return nil }
`
	list := func(source string) []string {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "p.go", source, 0)
		if err != nil {
			t.Fatal(err)
		}
		p, err := new(types.Config).Check(module+"p", files, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return listAPI(p)
	}
	for _, c := range []struct {
		old, new string
		breaks   bool
	}{
		{"func Open", "func open", true},
		{"name string", "name string, more ...int", true},
		{"Field int", "Field int64", true},
		{"(hidden) Method", "(*hidden) Method", true},
		{"private bool", "private []bool", true},
		{"Deep string", "Deeper string", true},
		{"Promoted int", "promoted int", true},
		{"Do()", "Do(); More()", true},
		{"Kind int8", "Kind string", true},
		{"Limit = 3", "Limit = 4", true},
		{"name string", "path string", false},
		{"private bool", "other int", false},
		{"Field int", "Field, More int", false},
		{"const Limit", "func More() {}\nconst Limit", false},
	} {
		if broken := missing(list(source), list(strings.Replace(source, c.old, c.new, 1))); len(broken) > 0 != c.breaks {
			t.Errorf("%q to %q breaks %q", c.old, c.new, broken)
		}
	}
}

func missing(lines, from []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(from, line) })
}

// lister spells out packages, and every type of the module that can be reached from them.
type lister struct {
	lines map[string]bool
	seen  map[*types.TypeName]bool
}

func listAPI(public ...*types.Package) []string {
	l := lister{map[string]bool{}, map[*types.TypeName]bool{}}
	for _, p := range public {
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				l.object(object)
			}
		}
	}
	return slices.Sorted(maps.Keys(l.lines))
}

func (l lister) add(format string, args ...any) { l.lines[fmt.Sprintf(format, args...)] = true }

func shortPath(p *types.Package) string { return strings.TrimPrefix(p.Path(), module) }

func (l lister) object(object types.Object) {
	name, spelled := shortPath(object.Pkg())+"."+object.Name(), l.spell(object.Type())
	switch object := object.(type) {
	case *types.Const:
		l.add("%s const %s = %s", name, spelled, object.Val().ExactString())
	case *types.Var:
		l.add("%s var %s", name, spelled)
	case *types.Func:
		l.add("%s %s", name, spelled)
	case *types.TypeName:
		if object.IsAlias() {
			l.add("%s = %s", name, spelled)
		}
	}
}

// spell leaves out the names of parameters, which no caller depends on.
func (l lister) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			l.spell(argument)
		}
		l.named(t)
	case *types.Signature:
		return "func" + l.tuple(t.Params(), t.Variadic()) + strings.TrimSuffix(" "+l.tuple(t.Results(), false), " ()")
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			l.spell(field.Type())
		}
	case interface{ Elem() types.Type }:
		l.spell(t.Elem())
	}
	return types.TypeString(types.Unalias(t), shortPath)
}

func (l lister) tuple(tuple *types.Tuple, variadic bool) string {
	var items []string
	for v := range tuple.Variables() {
		items = append(items, l.spell(v.Type()))
	}
	if last := len(items) - 1; variadic {
		items[last] = "..." + strings.TrimPrefix(items[last], "[]")
	}
	return "(" + strings.Join(items, ", ") + ")"
}

func (l lister) named(t *types.Named) {
	object := t.Obj()
	if object.Pkg() == nil || !strings.HasPrefix(object.Pkg().Path(), module) || l.seen[object] {
		return
	}
	l.seen[object] = true
	name := shortPath(object.Pkg()) + "." + object.Name()
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		l.add("%s struct", name)
		l.fields(name, underlying)
	case *types.Interface:
		// One line has all its methods, since a further one breaks whoever implements it.
		var methods []string
		for method := range underlying.Methods() {
			methods = append(methods, method.Name())
		}
		l.add("%s interface %s", name, methods)
	default:
		l.add("%s type %s", name, l.spell(underlying))
	}
	if types.Comparable(t) {
		l.add("%s comparable", name)
	}
	for receiver, of := range map[string]types.Type{name: t, name + "*": types.NewPointer(t)} {
		for method := range types.NewMethodSet(of).Methods() {
			if method.Obj().Exported() {
				l.add("%s.%s %s", receiver, method.Obj().Name(), l.spell(method.Type()))
			}
		}
	}
}

func (l lister) fields(name string, s *types.Struct) {
	for field := range s.Fields() {
		if field.Exported() {
			l.add("%s.%s field %s", name, field.Name(), l.spell(field.Type()))
		}
		embedded := field.Type()
		if pointer, ok := embedded.(*types.Pointer); ok {
			embedded = pointer.Elem()
		}
		if inner, ok := embedded.Underlying().(*types.Struct); ok && field.Embedded() {
			l.fields(name, inner)
		}
	}
}
