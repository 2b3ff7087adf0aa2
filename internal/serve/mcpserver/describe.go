package mcpserver

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/policy"
)

// maxListed bounds the paths or patterns in one sentence of a description.
const maxListed = 12

// prose is a description in the making: a line for each topic.
type prose struct{ strings.Builder }

func (p *prose) say(format string, args ...any) {
	if p.Len() > 0 && !strings.HasSuffix(p.String(), "\n") {
		p.WriteByte(' ')
	}
	fmt.Fprintf(p, format, args...)
}

func (p *prose) topic(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	p.say(format, args...)
}

// list says nothing of an empty list.
func (p *prose) list(label string, items []string) {
	if len(items) > maxListed {
		items = append(items[:maxListed:maxListed], fmt.Sprintf("and %d more", len(items)-maxListed))
	}
	if len(items) > 0 {
		p.say("%s: %s.", label, strings.Join(items, ", "))
	}
}

// describe tells a model what a script finds under this server's policy.
func (s *server) describe(language ijfw.Language) string {
	var p prose
	s.describeLanguage(&p, language)
	s.describeSandbox(&p)
	p.topic("Print what you need: output beyond %s is cut in the middle.", size.Format(int64(s.MaxText)))
	if s.usual.Reach != engine.ReachNothing {
		folder := "/scratch"
		if !s.usual.Mounts || s.mayMove() {
			folder = "$HOME"
		}
		p.say("Files written to %s are kept for the user; small text, .png and .svg files are also returned (up to %d images; %s of PNG, %s of SVG).",
			folder, maxImages, size.Format(maxPNGBytes), size.Format(maxSVGBytes))
	}
	if !s.terms.Engines.HasSessions() {
		p.topic("Every call starts afresh.")
		return p.String()
	}
	p.topic("Without `session`, every call starts afresh. Calls with the same `session` name share variables, imports and /scratch, " +
		"and return their last expression's value, as in a notebook. One that meets a limit is rolled back, files excepted.")
	p.say("A session ends after %s unused, or to make room beyond %d.", size.Time(s.SessionIdle), s.MaxSessions)
	return p.String()
}

func (s *server) describeLanguage(p *prose, language ijfw.Language) {
	python := language == ijfw.Python
	switch {
	case s.usual.Reach == engine.ReachNothing:
		p.say("Runs plain JavaScript, with console and timers. There is no require, import, process, Intl or eval.")
	case s.usual.Reach == engine.ReachHost && python:
		p.say("Runs the host's Python 3, with its installed packages and subprocesses.")
	case s.usual.Reach == engine.ReachHost:
		p.say("Runs the host's Node.js, with subprocesses.")
	case python:
		p.say("Runs Python %s in a sandbox, with the standard library (json, csv, re, sqlite3, zlib and so on).", assets.Python().Version)
		switch pack := s.terms.Pack; {
		case pack != "" && s.mayMove():
			p.say("%s", pack)
		case pack != "":
			p.say("%s There is no pip%s or other compiled package.", pack, s.unlessPrograms(", subprocess"))
		case !s.mayMove():
			p.say("There is no pip%s or compiled package, so no numpy, pandas or matplotlib.", s.unlessPrograms(", subprocess"))
		}
	default:
		p.say("Runs JavaScript in a sandbox, as CommonJS or an ES module, with most of Node 20's API (fs, path, crypto hashes, zlib, stream and so on).")
		p.say("TypeScript runs too, and can be imported; types are not checked.")
		if !s.mayMove() {
			p.say("There is no npm install%s, worker_threads or addon, and no server can listen.", s.unlessPrograms(", child_process"))
		}
	}
	switch {
	case s.usual.Reach == engine.ReachNothing:
	case python:
		p.list("Packages can be imported from", s.importPaths())
		if s.usual.Reach == engine.ReachFiles && s.Policy.ProjectRoot != "" {
			p.say("sys.executable cannot be started: call pytest.main([...]) or runpy.run_module instead.")
		}
	case s.Policy.ProjectRoot != "":
		p.say("Packages in the project's node_modules can be imported.")
		if s.usual.Reach == engine.ReachFiles && !s.mayMove() {
			s.describeNode(p)
		}
	}
	if s.usual.Reach == engine.ReachFiles && len(s.Policy.AllowRun) > 0 {
		s.describePrograms(p, python)
	}
	if s.usual.Honours(engine.AllowHosts) && len(s.Policy.AllowHosts) > 0 {
		s.describeHosts(p, python)
	}
	if s.mayMove() {
		p.say("Outside a session, code that imports %sa compiled package runs on the host's interpreter instead, if that can be sandboxed. "+
			"Some sandboxes lack /project and /scratch, and a warning then says so; $IJFW_PROJECT_ROOT and $HOME always name them.",
			s.unlessPrograms("a module for subprocesses or "))
	}
}

// describeNode says how to run the project's scripts and tools.
func (s *server) describeNode(p *prose) {
	if slices.Contains(s.Policy.AllowRun, "node") {
		p.say("Code is far slower than in Node, so start tsc or a test suite as a program.")
		return
	}
	p.say("process.execPath cannot be started: set process.argv and require the script, or call a tool's API.")
	p.say("Code is far slower than in Node, so give tsc few files, skipLibCheck and types: [].")
}

func (s *server) describePrograms(p *prose, python bool) {
	module, shell, instead := "child_process", "exec or execSync", "use execFile or spawn, not exec"
	if python {
		module, shell, instead = "subprocess", "shell=True", "pass a list of arguments"
	}
	p.list(module+" can start these programs, which have no network and end with the call", s.Policy.AllowRun)
	if slices.Contains(s.Policy.AllowRun, "sh") {
		p.say("The machine's other programs, and the project's, need %s.", shell)
	} else {
		p.say("There is no shell, so %s.", instead)
	}
	if s.Policy.Overlay {
		p.say("They see the real project, read-only, and none starts after an edit, so read the patch in place of git diff.")
	} else {
		p.say("They see the same files.")
	}
}

func (s *server) describeHosts(p *prose, python bool) {
	pol, clients := &s.Policy, "fetch and node:https"
	if python {
		clients = "urllib.request and http.client (or requests and httpx, if the project has them)"
	}
	p.list(clients+" can reach only these hosts", pol.AllowHosts)
	p.say("A call may make %d requests, of %s in all. There are no sockets.", pol.MaxHTTPRequests, size.Format(pol.MaxHTTPBytes))
	var added []string
	for _, h := range pol.HostHeaders {
		added = append(added, h.Name+" for "+h.Host)
	}
	p.list("These headers are added for you, so leave them out", added)
}

func (s *server) unlessPrograms(text string) string {
	if len(s.Policy.AllowRun) > 0 {
		return ""
	}
	return text
}

// describeSandbox covers what is the same in both languages.
func (s *server) describeSandbox(p *prose) {
	pol := &s.Policy
	if s.usual.Reach == engine.ReachNothing {
		p.topic("There are no files, network or stdin. Limits: %s, %s of memory.", size.Time(pol.Timeout), size.Format(pol.Memory))
		return
	}
	switch {
	case pol.ProjectRoot == "":
		p.topic("There is no project.")
	case pol.Overlay:
		p.topic("The user's project is at %s. Code can write, rename and delete there, but only in a private copy that lasts for the call, "+
			"or for its session. The reply lists the changes and has a patch: the real project changes only if that is given to git apply. "+
			"A session's patch covers all its calls.", s.scriptPath(pol.ProjectRoot))
	default:
		p.topic("The user's project is at %s, read-only.", s.scriptPath(pol.ProjectRoot))
	}
	scratch := "$HOME"
	if s.usual.Mounts {
		scratch = "/scratch"
	}
	if pol.Cwd == policy.CwdProject {
		p.say("Code starts there, and can write to %s, an empty temporary folder.", scratch)
	} else {
		p.say("Code starts in %s, an empty temporary folder that it can write to.", scratch)
		if pol.ProjectRoot != "" {
			p.say("To use the project's relative paths or its git repository, chdir to it first.")
		}
	}
	p.list("Writable, and kept", s.scriptPaths(pol.AllowedPaths))
	p.list("Also readable", s.scriptPaths(pol.ReadPaths))
	if len(pol.Hide) > 0 {
		p.say("Some project files are hidden.")
	}
	switch {
	case pol.AllowDegraded:
		p.say("The sandbox may not enforce this: leave other files alone.")
		if !pol.AllowNet {
			p.say("Do not use the network.")
		}
	case pol.AllowNet, len(pol.AllowHosts) > 0:
		p.say("The user's other files are out of reach.")
	default:
		p.say("The user's other files and the network are out of reach.")
	}
	if pol.AllowNet && s.usual.Honours(engine.AllowNet) {
		p.say("The network is available.")
	}

	p.topic("Stdin is empty. Limits: %s, %s of memory, %s of disk.", size.Time(pol.Timeout), size.Format(pol.Memory), size.Format(pol.Disk))
	if pol.Fuel > 0 {
		p.say("Work is limited to %d units of fuel.", pol.Fuel)
	}
	if pol.Deterministic {
		p.say("The clock and the random seed are fixed.")
	}
}

// mayMove reports whether a script's text can take it to the host's interpreter.
func (s *server) mayMove() bool { return len(s.terms.Engines) > 1 }

// scriptPath spells a granted path as a script must.
func (s *server) scriptPath(host string) string {
	project := s.Policy.ProjectRoot
	if !s.usual.Mounts || project == "" || !hostfs.Within(host, project) {
		return host
	}
	return path.Join("/project", filepath.ToSlash(strings.TrimPrefix(host, project)))
}

func (s *server) scriptPaths(hosts []string) (paths []string) {
	for _, host := range hosts {
		paths = append(paths, s.scriptPath(host))
	}
	return paths
}

// importPaths names where Python finds packages. Where there are mounts, a
// Python path outside the project has a name of its own.
func (s *server) importPaths() (places []string) {
	if s.Policy.ProjectRoot != "" {
		places = append(places, "the project (its root, src and .venv or venv)")
	}
	for i, host := range s.Policy.PythonPaths {
		place := s.scriptPath(host)
		if s.usual.Mounts && place == host {
			place = fmt.Sprintf("/lib/packages/%d", i+1)
		}
		places = append(places, place)
	}
	return places
}
