package compat

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new names and flags to the records")

const module = "github.com/ticktree/ticktree"

var public = []string{"bt", "btxml", "nav2", "trace", "monitor", "bttest", "crowd", "durable"}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

func buildCommand(t *testing.T) string {
	t.Helper()
	bt := filepath.Join(t.TempDir(), "bt")
	if runtime.GOOS == "windows" {
		bt += ".exe"
	}
	output(t, "go", "build", "-o", bt, module+"/cmd/bt")
	return bt
}

// holdTo compares promises with their record, to which -update only ever adds.
func holdTo(t *testing.T, record string, promises []string) {
	t.Helper()
	data, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	for _, promise := range recorded {
		if !slices.Contains(promises, promise) {
			t.Errorf("this was promised, and is gone or changed: %s", promise)
		}
	}
	for _, promise := range promises {
		if !slices.Contains(recorded, promise) && !*update {
			t.Errorf("this is new; if it is to be a promise for good, run go test ./compat -update: %s", promise)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(recorded, promises))))
		if err := os.WriteFile(record, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// promisesOfModule reads packages of the module in a folder, by their paths within the repository.
func promisesOfModule(t *testing.T, folder string, packages []string) (promises []string) {
	t.Helper()
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.TrimSpace(output(t, "go", "list", "-C", folder, "-export", "-f", "{{.Export}}", path)))
	})
	for _, name := range packages {
		pkg, err := imports.Import(module + "/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, member := range pkg.Scope().Names() {
			for _, promise := range promisesOf(pkg.Scope().Lookup(member)) {
				promises = append(promises, name+": "+promise)
			}
		}
	}
	return promises
}

// importable lists the packages that a program can import from the module in a folder.
func importable(t *testing.T, folder string) (packages []string) {
	t.Helper()
	for path := range strings.FieldsSeq(output(t, "go", "list", "-C", folder, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")) {
		if !strings.Contains(path+"/", "/internal/") {
			packages = append(packages, strings.TrimPrefix(path, module+"/"))
		}
	}
	return packages
}

func TestTheGoAPIIsAsRecorded(t *testing.T) {
	promises := promisesOfModule(t, "..", public)
	others, err := filepath.Glob("../*/go.mod")
	if err != nil {
		t.Fatal(err)
	}
	for _, other := range others {
		folder := filepath.Dir(other)
		promises = append(promises, promisesOfModule(t, folder, importable(t, folder))...)
	}
	for _, promise := range promises {
		if strings.Contains(promise, "/internal/") {
			t.Errorf("this shows an internal type: %s", promise)
		}
	}
	holdTo(t, "api.txt", promises)
}

func spell(t types.Type) string {
	if f, ok := t.(*types.Signature); ok {
		return "func" + spellSignature(f)
	}
	return types.TypeString(t, func(p *types.Package) string {
		if strings.Contains(p.Path(), "/internal/") {
			return p.Path()
		}
		return p.Name()
	})
}

// spellSignature leaves out the names of parameters, which no caller depends on.
func spellSignature(f *types.Signature) string {
	list := func(vars *types.Tuple) (all []string) {
		for v := range vars.Variables() {
			all = append(all, spell(v.Type()))
		}
		return all
	}
	params := list(f.Params())
	if last := len(params) - 1; f.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := spellTypeParams(f.TypeParams()) + "(" + strings.Join(params, ", ") + ")"
	if results := list(f.Results()); len(results) > 0 {
		text += " (" + strings.Join(results, ", ") + ")"
	}
	return text
}

func spellTypeParams(params *types.TypeParamList) string {
	var all []string
	for p := range params.TypeParams() {
		all = append(all, p.Obj().Name()+" "+spell(p.Constraint()))
	}
	if all == nil {
		return ""
	}
	return "[" + strings.Join(all, ", ") + "]"
}

func promisesOf(object types.Object) []string {
	if !object.Exported() {
		return nil
	}
	switch o := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", o.Name(), spell(o.Type()), o.Val().ExactString())}
	case *types.Func:
		return []string{"func " + o.Name() + spellSignature(o.Signature())}
	case *types.TypeName:
		return promisesOfType(types.Unalias(o.Type()).(*types.Named))
	}
	return []string{"var " + object.Name() + " " + spell(object.Type())}
}

func promisesOfType(t *types.Named) (all []string) {
	name, kind := t.Obj().Name(), "struct"
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() {
				all = append(all, fmt.Sprintf("field %s.%s %s", name, field.Name(), spell(field.Type())))
			}
		}
	} else {
		kind = spell(t.Underlying())
	}
	all = append(all, fmt.Sprintf("type %s%s %s", name, spellTypeParams(t.TypeParams()), kind))
	if types.Comparable(t) {
		all = append(all, "type "+name+" is comparable")
	}
	for method := range t.Methods() {
		receiver := name
		if _, byPointer := method.Signature().Recv().Type().(*types.Pointer); byPointer {
			receiver = "*" + name
		}
		if method.Exported() {
			all = append(all, fmt.Sprintf("method (%s) %s%s", receiver, method.Name(), spellSignature(method.Signature())))
		}
	}
	return all
}

// flagLine matches a flag in a command's help, with its short form and what it takes.
var flagLine = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)(?: (\S+))?  `)

func TestTheCommandLineIsAsRecorded(t *testing.T) {
	bt := buildCommand(t)
	commands := []string{"bt"}
	for line := range strings.Lines(output(t, bt, "__complete", "")) {
		if name, _, described := strings.Cut(line, "\t"); described {
			commands = append(commands, "bt "+name)
		}
	}
	promises := slices.Clone(commands)
	for _, command := range commands {
		_, flags, _ := strings.Cut(output(t, bt, append(strings.Fields(command)[1:], "--help")...), "\nFlags:\n")
		for _, flag := range flagLine.FindAllStringSubmatch(flags, -1) {
			short, long, takes := flag[1], flag[2], flag[3]
			if short != "" {
				promises = append(promises, command+" "+short+" is "+long)
			}
			if takes != "" && !strings.Contains(takes, "|") {
				takes = "VALUE"
			}
			for word := range strings.SplitSeq(takes, "|") {
				promises = append(promises, strings.TrimSpace(command+" "+long+" "+word))
			}
		}
	}
	holdTo(t, "command.txt", promises)
}

func TestPackageBtDependsOnNoOtherModule(t *testing.T) {
	modules := strings.Fields(output(t, "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", module+"/bt"))
	if modules = slices.Compact(slices.Sorted(slices.Values(modules))); !slices.Equal(modules, []string{module}) {
		t.Errorf("package bt uses %v", modules)
	}
}

func TestTheMainModuleDoesNotDependOnOpenTelemetry(t *testing.T) {
	if needs := output(t, "go", "mod", "edit", "-print", "../go.mod"); strings.Contains(needs, "go.opentelemetry.io") {
		t.Errorf("only otelbt may need it:\n%s", needs)
	}
}

func TestTheMainModuleDoesNotDependOnTemporal(t *testing.T) {
	if needs := output(t, "go", "mod", "edit", "-print", "../go.mod"); strings.Contains(needs, "go.temporal.io") {
		t.Errorf("only temporalbt may need it:\n%s", needs)
	}
}
