package needs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/pysite"
)

// processNames are the modules and functions that start processes or load compiled code.
// On wasm, multiprocessing has only threads.
var processNames = strings.Fields(`multiprocessing pty os.fork
	concurrent.futures.process concurrent.futures.ProcessPoolExecutor`)

// programNames start programs, which a script on wasm can do if it is allowed some.
var programNames = strings.Fields(`subprocess os.system os.popen
	asyncio.subprocess asyncio.create_subprocess_exec asyncio.create_subprocess_shell`)

// threadNames are the parts of those that work with threads alone.
var threadNames = strings.Fields(`multiprocessing.dummy multiprocessing.pool.ThreadPool multiprocessing.cpu_count`)

var pythonPatterns = sync.OnceValue(func() (p struct{ noise, dotted, handler, library *regexp.Regexp }) {
	p.noise = regexp.MustCompile(`#[^\n]*|(?s:"""(?:\\.|.)*?"""|'''(?:\\.|.)*?''')|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\(?s:.)|[^'\\\n])*'`)
	p.dotted = regexp.MustCompile(`\b(?:os|asyncio|concurrent\.futures)\.\w+`)
	p.handler = regexp.MustCompile(`^except\b[^:]*\b(?:ImportError|ModuleNotFoundError)\b`)
	p.library = regexp.MustCompile(`\b(?:(?:C|Py|Win|Ole)DLL|(?:c|py|win|ole)dll|pythonapi|find_library|LibraryLoader)\b`)
	return p
})

func python(ctx context.Context, job *engine.Request, offered []string) (why string, instead []string) {
	p := pythonPatterns()
	code := withoutNoise(ctx, bytes.TrimPrefix(job.Source, []byte("\ufeff")))
	code = []byte(strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r\n", "\n").Replace(string(code)))

	lacking := processNames
	if len(job.Policy.AllowRun) == 0 {
		lacking = slices.Concat(lacking, programNames)
	}
	for range matches(ctx, p.library, code) { // the rest of ctypes works on wasm
		lacking = slices.Concat(lacking, []string{"ctypes"})
		break
	}
	places := sync.OnceValue(func() []pysite.Place { return pysite.OnHost(job) })
	for _, name := range pythonImports(ctx, withoutOptional(ctx, code)) {
		top, _, _ := strings.Cut(name, ".")
		if in := prefixIn(name, lacking); in != "" && prefixIn(name, threadNames) == "" {
			return cmp.Or(why, "the script imports "+in), nil
		}
		if top == "" || pysite.IsStandard(top) || top == "host" && len(job.Functions)+len(job.Tools) > 0 {
			continue
		}
		if found, compiled := findPackage(job, top, places); compiled {
			why = cmp.Or(why, fmt.Sprintf("the script imports %s, which has compiled code", top))
		} else if !found {
			why = cmp.Or(why, fmt.Sprintf("the script imports %s, which is not in the standard library, the project or a Python path", top))
		} else {
			continue
		}
		if !slices.Contains(offered, top) {
			return why, nil
		} else if !slices.Contains(instead, top) {
			instead = append(instead, top)
		}
	}
	for m := range matches(ctx, p.dotted, code) {
		if name := string(m.group(0)); slices.Contains(lacking, name) {
			return cmp.Or(why, "the script uses "+name), nil
		}
	}
	return why, instead
}

// withoutNoise puts an empty string in place of each comment and string.
func withoutNoise(ctx context.Context, source []byte) (code []byte) {
	for m := range matches(ctx, pythonPatterns().noise, source) {
		code, source = append(append(code, m.before()...), `""`...), m.after()
	}
	return append(code, source...)
}

// pythonImports returns each name that code imports once.
func pythonImports(ctx context.Context, code []byte) (names []string) {
	seen := map[string]bool{}
	for name := range pysite.Imports(code) {
		if len(names) == maxImports || ctx.Err() != nil {
			break
		} else if !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

// withoutOptional drops the imports that a script can do without: those in a try
// block that catches ImportError, and those for a type checker.
func withoutOptional(ctx context.Context, code []byte) []byte {
	lines := strings.Split(string(code), "\n")
	type block struct {
		start, indent int
		typing        bool
	}
	var open []block
	for i, line := range lines {
		text := strings.TrimLeft(line, " \t")
		if text == "" || text == `""` {
			continue
		}
		indent := len(line) - len(text)
		for len(open) > 0 && open[len(open)-1].indent >= indent && ctx.Err() == nil {
			b := open[len(open)-1]
			if open = open[:len(open)-1]; b.typing || (b.indent == indent && pythonPatterns().handler.MatchString(text)) {
				clear(lines[b.start:i])
			}
		}
		if typing := strings.HasPrefix(text, "if ") && strings.Contains(text, "TYPE_CHECKING:"); typing || strings.HasPrefix(text, "try:") {
			open = append(open, block{i, indent, typing})
		}
	}
	return []byte(strings.Join(lines, "\n"))
}

// prefixIn returns the entry of list that is name, or a package that holds it.
func prefixIn(name string, list []string) string {
	for _, entry := range list {
		if name == entry || strings.HasPrefix(name, entry+".") {
			return entry
		}
	}
	return ""
}

// compiledOnly are common packages that cannot do without their compiled parts.
// Others, such as PyYAML, have such parts as accelerators.
var compiledOnly = strings.Fields(`cryptography cv2 duckdb h5py lxml matplotlib numpy orjson pandas PIL
	polars psutil pyarrow pydantic_core regex scipy seaborn sklearn torch`)

// findPackage looks for a top-level module where the wasm engine would. In the
// project it also tries the folders that scripts commonly add to sys.path.
func findPackage(job *engine.Request, name string, places func() []pysite.Place) (found, compiled bool) {
	folders := slices.Clone(job.Policy.PythonPaths)
	if project := job.Policy.ProjectRoot; project != "" {
		folders = append(folders, project, filepath.Join(project, "lib"))
		if filepath.IsAbs(job.File) && hostfs.Within(job.File, project) {
			folders = append(folders, filepath.Dir(job.File))
		}
	}
	holds := func(folder string) bool {
		for _, entry := range []string{name, name + ".py"} {
			if _, err := os.Stat(filepath.Join(folder, entry)); err == nil {
				compiled = entry == name && slices.Contains(compiledOnly, name)
				return true
			}
		}
		return false
	}
	found = slices.ContainsFunc(folders, holds) || slices.ContainsFunc(places(), func(place pysite.Place) bool {
		if place.Module == "" {
			return holds(place.Path)
		}
		return prefixIn(place.Module, []string{name}) != ""
	})
	return found, compiled
}
