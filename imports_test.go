package tinyeventqueues_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tinyhumansai/tinyeventqueues/"

// A pkg has the paths of this module's packages without the module's own.
type pkg struct {
	own, standard bool
	imports, deps []string // direct, and all that it links
}

type graph map[string]pkg

// loadGraph lists with cgo on, which needs no compiler, so that no file that
// uses it is hidden.
func loadGraph(t *testing.T) graph {
	t.Helper()
	const format = `{{.ImportPath}};{{.Standard}};{{join .Imports " "}};{{join .Deps " "}}`
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", format)
	for _, root := range []string{"bus", "storage", "pipeline", "module", "internal", "hub"} {
		list.Args = append(list.Args, "./"+root+"/...")
		// A cached result is dropped only for files that the test itself looks at.
		if err := filepath.Walk(root, func(_ string, _ os.FileInfo, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=1"), t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	g := graph{}
	for line := range strings.Lines(string(out)) {
		f := strings.Split(strings.ReplaceAll(line, module, ""), ";")
		g[f[0]] = pkg{strings.HasPrefix(line, module), f[1] == "true", strings.Fields(f[2]), strings.Fields(f[3])}
	}
	return g
}

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

// isPure reports whether a package is a stage, or something that stages compute with.
func isPure(path string) bool {
	const root = "pipeline/internal/"
	return under(path, root+"stage", root+"operator", root+"state", root+"text", root+"policy") &&
		!under(path, root+"state/head", root+"state/stagetest")
}

func TestImportsRunOneWay(t *testing.T) {
	g := loadGraph(t)
	ownBut := func(roots ...string) func(string) bool {
		return func(dep string) bool { return g[dep].own && !under(dep, roots...) }
	}
	forCommandLine := func(dep string) bool {
		return g[dep].own && under(dep, "cmd") || under(dep, "github.com/prometheus", "github.com/spf13/cobra")
	}
	for _, rule := range []struct {
		name, root string
		forbids    func(dep string) bool
	}{
		{"the bus knows nothing of events", "bus", ownBut("bus", "internal/portable")},
		{"storage knows nothing of the pipeline", "storage", ownBut("storage", "bus", "internal/portable", "internal/panics", "internal/location", "internal/testkit/testserver")},
		{"the payload types need only the standard library", "pipeline/event", func(dep string) bool { return !g[dep].standard }},
		{"the pipeline knows nothing above it", "pipeline", ownBut("pipeline", "storage", "internal")},
		{"the hub knows only the payload types of the pipeline", "hub", ownBut("hub", "internal", "pipeline/event")},
		{"the engine knows nothing of ownership", "pipeline/internal/engine", func(dep string) bool { return under(dep, "pipeline/internal/owner") }},
		{"the lease knows nothing of the engine", "pipeline/internal/owner/lease", ownBut("pipeline/internal/state", "pipeline/event", "storage")},
		{"the inbox carries only bytes", "pipeline/internal/owner/inbox", ownBut("storage")},
		{"the live loop knows nothing of the public API", "pipeline/internal/owner", func(dep string) bool { return dep == "pipeline" }},
		{"the library links nothing of the command line or its server", "module", forCommandLine},
		{"nor does the pipeline", "pipeline", forCommandLine},
		{"the pipeline speaks no HTTP", "pipeline", func(dep string) bool { return dep == "net/http" }},
		// The standard library's net, which mime/multipart imports, builds with cgo or without.
		{"the pipeline needs no cgo", "pipeline", func(dep string) bool { return !g[dep].standard && slices.Contains(g[dep].imports, "C") }},
		{"the pipeline links no backend but memory", "pipeline", func(dep string) bool {
			return under(dep, "storage") && dep != "storage" && !under(dep, "storage/memory", "storage/internal")
		}},
	} {
		if _, ok := g[rule.root]; !ok {
			t.Errorf("%s: there is no package %s", rule.name, rule.root)
		}
		for path, p := range g {
			if i := slices.IndexFunc(p.deps, rule.forbids); under(path, rule.root) && i >= 0 {
				t.Errorf("%s, but %s links %s", rule.name, path, p.deps[i])
			}
		}
	}

	for path, p := range g {
		for _, dep := range p.imports {
			if under(path, "internal") && !under(path, "internal/testkit") && ownBut("internal")(dep) {
				t.Errorf("what is shared knows nothing of those who share it, but %s imports %s", path, dep)
			}
			if under(dep, "internal/testkit") && !under(path, "internal/testkit") {
				t.Errorf("only tests use fakes, but %s imports %s", path, dep)
			}
			// An analysis is a pure result, which an atomic pointer hands from one goroutine to another.
			handsOver := path == "pipeline/internal/text/analysis" && dep == "sync/atomic"
			if isPure(path) && !handsOver && under(dep, "pipeline/internal/engine", "pipeline/internal/state/head", "pipeline/internal/owner",
				"context", "crypto/rand", "database", "io/fs", "log", "math/rand", "net", "os", "sync", "syscall") {
				t.Errorf("stages have no I/O, locks or chance, and do not know the engine, but %s imports %s", path, dep)
			}
		}
	}
}

func TestStagesStartNoGoroutineAndReadNoClock(t *testing.T) {
	clocks := strings.Fields("Now Since Until Sleep After AfterFunc NewTimer NewTicker Tick")
	packages := slices.DeleteFunc(slices.Collect(maps.Keys(loadGraph(t))), func(path string) bool { return !isPure(path) })
	if len(packages) == 0 {
		t.Fatal("there are no stages")
	}
	for _, folder := range packages {
		paths, _ := filepath.Glob(filepath.Join(folder, "*.go"))
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				switch node := node.(type) {
				case *ast.GoStmt:
					t.Errorf("%s starts a goroutine", path)
				case *ast.SelectorExpr:
					if x, ok := node.X.(*ast.Ident); ok && x.Name == "time" && slices.Contains(clocks, node.Sel.Name) {
						t.Errorf("%s calls time.%s", path, node.Sel.Name)
					}
				}
			}
		}
	}
}
