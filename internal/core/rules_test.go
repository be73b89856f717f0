package core_test

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

func TestEngineKeepsItsRules(t *testing.T) {
	loaded := loadPackages(t, "./...", "../properties") // the shell imports the latter
	if len(loaded) < 10 {
		t.Fatalf("found only %d packages of the engine", len(loaded))
	}
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			for _, v := range check(pkg, file) {
				t.Errorf("%s: %s: %s", v.at, v.rule, v.detail)
			}
		}
	}
}

// The fixture marks each line that breaks a rule with `// want RULE`; its other lines must pass.
func TestEachRuleCanFail(t *testing.T) {
	pkg := loadPackages(t, "./testdata/rules")[0]
	var got, want []string
	for _, file := range pkg.Syntax {
		for _, v := range check(pkg, file) {
			got = append(got, fmt.Sprintf("%d %s", v.at.Line, v.rule))
		}
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if rule, ok := strings.CutPrefix(comment.Text, "// want "); ok {
					want = append(want, fmt.Sprintf("%d %s", pkg.Fset.Position(comment.Pos()).Line, rule))
				}
			}
		}
	}
	if len(want) == 0 || !slices.Equal(slices.Compact(got), want) {
		t.Errorf("violations by line:\n got %q\nwant %q", got, want)
	}
}

func loadPackages(t *testing.T, patterns ...string) []*packages.Package {
	t.Helper()
	mode := packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode}, patterns...)
	if err != nil {
		t.Fatal(err)
	}
	for _, pkg := range loaded {
		for _, err := range pkg.Errors {
			t.Errorf("%s: %v", pkg.PkgPath, err)
		}
	}
	return loaded
}

// forbiddenStd, with all below them, reach the machine, share state or differ from run to run.
var forbiddenStd = []string{
	"C", "context", "crypto/rand", "hash/maphash", "io/ioutil", "log/slog", "net", "os", "path/filepath",
	"plugin", "runtime/debug", "runtime/metrics", "sync", "syscall", "unique", "weak",
}

// onlyName holds the packages of which the engine may use one function and no more: a logger
// with a writer of its own, which raft asks for, and the depth of the stack, to bound a parser.
var onlyName = map[string]string{"log": "New", "runtime": "Callers"}

// allowedModules are the libraries whose use by the engine is known to replay exactly.
var allowedModules = []string{
	module,
	"github.com/magiconair/properties",
	"github.com/spaolacci/murmur3",
	"github.com/spf13/pflag",
	"github.com/vmihailenco/msgpack/v5",
	"go.etcd.io/raft/v3",
	"golang.org/x/text",
	"google.golang.org/protobuf",
	"mvdan.cc/sh/v3/syntax",
}

var clockNames = []string{
	"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker", "Local", "LoadLocation",
}

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

type violation struct {
	at           token.Position
	rule, detail string
}

type checker struct {
	pkg     *packages.Package
	excused map[string]bool // "order-free 12": that marker covers line 12
	sorted  map[*ast.Ident]bool
	found   []violation
}

var marker = regexp.MustCompile(`(?m)\b(order-free|float-ok): +\S`)

func check(pkg *packages.Package, file *ast.File) []violation {
	c := &checker{pkg: pkg, excused: map[string]bool{}, sorted: map[*ast.Ident]bool{}}
	for _, group := range file.Comments {
		if match := marker.FindStringSubmatch(group.Text()); match != nil {
			line := pkg.Fset.Position(group.End()).Line
			c.excused[match[1]+" "+strconv.Itoa(line)] = true
			c.excused[match[1]+" "+strconv.Itoa(line+1)] = true
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		c.node(node)
		return true
	})
	return c.found
}

func (c *checker) report(node ast.Node, rule, detail string) {
	c.found = append(c.found, violation{c.pkg.Fset.Position(node.Pos()), rule, detail})
}

func (c *checker) reportUnless(marker string, node ast.Node, rule, detail string) {
	if !c.excused[marker+" "+strconv.Itoa(c.pkg.Fset.Position(node.Pos()).Line)] {
		c.report(node, rule, fmt.Sprintf("%s, or say `// %s: REASON`", detail, marker))
	}
}

func (c *checker) node(node ast.Node) {
	info := c.pkg.TypesInfo
	if expr, ok := node.(ast.Expr); ok && is[*types.Chan](info.TypeOf(expr)) {
		c.report(node, "channel", "the engine has one thread")
	}
	switch node := node.(type) {
	case *ast.ImportSpec:
		path, _ := strconv.Unquote(node.Path.Value)
		first, _, _ := strings.Cut(path, "/")
		if under(path, forbiddenStd...) || path == "math/rand" || strings.Contains(first, ".") && !under(path, allowedModules...) {
			c.report(node, "import", path)
		}
	case *ast.GoStmt:
		c.report(node, "goroutine", "ask the host for a job")
	case *ast.SelectStmt:
		c.report(node, "channel", "the engine has one thread")
	case *ast.RangeStmt:
		if is[*types.Map](info.TypeOf(node.X)) {
			c.reportUnless("order-free", node, "map-order", "sort the keys")
		}
	case *ast.CallExpr:
		c.noteSorted(node)
	case *ast.Ident:
		c.use(node)
	case *ast.BinaryExpr:
		if info.Types[node].Value == nil && isFloat(info.TypeOf(node)) {
			c.reportUnless("float-ok", node, "float", "CPUs round differently: use integers")
		}
	case *ast.AssignStmt:
		if node.Tok != token.ASSIGN && node.Tok != token.DEFINE && isFloat(info.TypeOf(node.Lhs[0])) {
			c.reportUnless("float-ok", node, "float", "CPUs round differently: use integers")
		}
	}
}

// noteSorted excuses the call that is the first argument of slices.Sorted, SortedFunc or order.Sorted.
func (c *checker) noteSorted(call *ast.CallExpr) {
	sorter := c.pkg.TypesInfo.Uses[calledName(call)]
	if sorter == nil || sorter.Pkg() == nil || sorter.Pkg().Path() != "slices" && sorter.Pkg().Path() != module+"/internal/core/order" {
		return
	}
	if sorter.Name() == "Sorted" || sorter.Name() == "SortedFunc" {
		if inner, ok := call.Args[0].(*ast.CallExpr); ok {
			c.sorted[calledName(inner)] = true
		}
	}
}

// use judges a name by what it refers to, so that renaming an import hides nothing.
func (c *checker) use(id *ast.Ident) {
	object := c.pkg.TypesInfo.Uses[id]
	if object == nil || object.Pkg() == nil {
		return
	}
	path, name := object.Pkg().Path(), object.Name()
	global := object.Parent() == object.Pkg().Scope()
	_, function := object.(*types.Func)
	switch {
	case global && onlyName[path] != "" && onlyName[path] != name:
		c.report(id, "import", "of "+path+", only "+onlyName[path]+" is allowed")
	case path == "time" && global && slices.Contains(clockNames, name):
		c.report(id, "clock", "take the time from the host, not time."+name)
	case path == "math/rand/v2" && global && function && !strings.HasPrefix(name, "New"):
		c.report(id, "random", "draw from the host's stream, not rand."+name)
	case path == "maps" && slices.Contains([]string{"Keys", "Values", "All"}, name) && !c.sorted[id],
		path == "reflect" && (name == "MapKeys" || name == "MapRange"):
		c.reportUnless("order-free", id, "map-order", "wrap it in slices.Sorted")
	}
}

func calledName(call *ast.CallExpr) *ast.Ident {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		return selector.Sel
	}
	return nil
}

// is reports whether a type, or one that a type parameter may stand for, has the shape T.
func is[T types.Type](t types.Type) bool {
	switch t := t.(type) {
	case nil:
		return false
	case *types.Union:
		return slices.ContainsFunc(slices.Collect(t.Terms()), func(term *types.Term) bool { return is[T](term.Type()) })
	}
	if constraint, ok := t.Underlying().(*types.Interface); ok {
		return slices.ContainsFunc(slices.Collect(constraint.EmbeddedTypes()), is[T])
	}
	_, ok := t.Underlying().(T)
	return ok
}

func isFloat(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsFloat != 0
}
