package ijfw

import (
	"context"
	"runtime"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Option configures a [Runner].
type Option func(*config)

type config struct {
	hostEnv    bool
	log        bool
	logKeep    time.Duration
	logMax     int64
	cacheDir   string
	maxTimeout time.Duration
	maxCapture int64
	maxOutput  int64
	maxRuns    int
	preparing  func(Language)
	observe    func(context.Context, Record)

	pack *Pack

	memoryBudget int64

	maxSessions int
	sessionIdle time.Duration

	python, node  string
	gojaInProcess bool
}

// WithHostEnv passes on a few of the host's variables, as they are when [New]
// is called: LANG, TZ, PYTHONUNBUFFERED, PYTHONDONTWRITEBYTECODE, and the LC_*,
// IJFW_* and NODE_* names that neither look like secrets nor change how Node
// starts. By default a script sees none.
func WithHostEnv() Option { return func(c *config) { c.hostEnv = true } }

// WithLog keeps each run's full output in <root>/<session>/compute/<run>.log.
// The root is the first writable of $IJFW_COMPUTE_LOG_ROOT, ~/.ijfw/run,
// <project>/.ijfw/run and <temp>/ijfw-run. A run that cannot be logged goes on
// with a warning. By default there is no log.
func WithLog() Option { return func(c *config) { c.log = true } }

// WithLogLimits prunes the roots that [WithLog] writes to while the runner lasts. It
// deletes the logs that are older than keep, and the oldest beyond maxBytes of disk,
// whoever wrote them. Zero, the default, means no such limit.
func WithLogLimits(keep time.Duration, maxBytes int64) Option {
	return func(c *config) { c.logKeep, c.logMax = keep, maxBytes }
}

// WithCacheDir keeps prepared interpreters in dir, or nowhere on disk if dir is
// empty. The default is $IJFW_WASM_CACHE, else ijfw-wasm in the user's cache
// folder, else nowhere. Whoever can write dir can run code in this process.
func WithCacheDir(dir string) Option { return func(c *config) { c.cacheDir = dir } }

// WithMaxTimeout caps Policy.Timeout; a longer one is lowered with a warning.
// The default is 300 s.
func WithMaxTimeout(d time.Duration) Option { return func(c *config) { c.maxTimeout = d } }

// WithMaxCapture sets how many bytes of each stream a [Result] keeps. The
// default is 1 MiB. The log and a request's writers still get everything.
func WithMaxCapture(bytes int64) Option { return func(c *config) { c.maxCapture = bytes } }

// WithMaxOutput caps Policy.MaxOutput, and is its default; a larger one is
// lowered with a warning. The default is 100 MiB.
func WithMaxOutput(bytes int64) Option { return func(c *config) { c.maxOutput = bytes } }

// WithMaxConcurrent caps the scripts that run at once. Further callers wait in
// turn, which does not count against their timeouts, until their context ends.
// The default is four for each processor, and at least 16.
func WithMaxConcurrent(runs int) Option { return func(c *config) { c.maxRuns = runs } }

// WithMemoryBudget bounds the memory that all runs and sessions hold together.
// Work that does not fit waits its turn, outside its timeout, and a Policy.Memory
// above the budget is refused with [ErrBadRequest]. Zero, the default, follows the
// limit of the process's control group, if it has one; math.MaxInt64 sets no bound.
func WithMemoryBudget(bytes int64) Option { return func(c *config) { c.memoryBudget = bytes } }

// WithMaxSessions caps the sessions that are open at once: one more fails with
// [ErrTooManySessions]. The default is 16.
func WithMaxSessions(sessions int) Option { return func(c *config) { c.maxSessions = sessions } }

// WithSessionIdle sets how long a session may go without a call before it is
// closed. The default is 15 minutes.
func WithSessionIdle(d time.Duration) Option { return func(c *config) { c.sessionIdle = d } }

// WithPrepareNotice calls notify when the runner starts to prepare an
// interpreter that is not in the cache, which takes seconds. It may be called
// from any goroutine, and must not call the runner.
func WithPrepareNotice(notify func(Language)) Option {
	return func(c *config) { c.preparing = notify }
}

// Pack is a set of compiled Python packages for the wasm engine. Package science has one.
type Pack = engine.Pack

// WithPack lets Python on the wasm engine import a pack's packages, once it is
// installed. Its interpreter is a little slower, so a run gets it only if its imports
// may lead there. Every Python session does.
func WithPack(pack *Pack) Option { return func(c *config) { c.pack = pack } }

func (c *config) packDir() string {
	if c.pack == nil {
		return ""
	}
	return c.pack.Dir
}

// WithPython names the Python that the native engine runs, by path or as a
// command on PATH. The default is python3, or else python.
func WithPython(path string) Option { return func(c *config) { c.python = path } }

// WithNode names the Node that the native engine runs, by path or as a command
// on PATH. The default is node.
func WithNode(path string) Option { return func(c *config) { c.node = path } }

// WithGojaInProcess makes [EngineGoja] run scripts in this process, which saves
// starting a child. It is for trusted code, and its runs are reported degraded.
//
// # Not enforced
//
// A script shares the Go heap and stack: it can outlast its timeout inside a
// built-in, ignores the memory limit, and can crash the process.
func WithGojaInProcess() Option { return func(c *config) { c.gojaInProcess = true } }

func newConfig(options []Option) (config, error) {
	c := config{
		cacheDir:   hostfs.CacheDir(),
		maxTimeout: policy.DefaultMaxTimeout,
		maxCapture: policy.MiB,
		maxOutput:  policy.DefaultMaxOutput,
		maxRuns:    max(16, 4*runtime.GOMAXPROCS(0)),

		maxSessions: 16,
		sessionIdle: 15 * time.Minute,
	}
	for _, option := range options {
		option(&c)
	}
	switch {
	case c.maxTimeout <= 0:
		return c, engine.Errorf(ErrBadRequest, "WithMaxTimeout(%v): the cap must be positive", c.maxTimeout)
	case c.maxCapture <= 0:
		return c, engine.Errorf(ErrBadRequest, "WithMaxCapture(%d): the cap must be positive", c.maxCapture)
	case c.maxOutput <= 0:
		return c, engine.Errorf(ErrBadRequest, "WithMaxOutput(%d): the cap must be positive", c.maxOutput)
	case c.maxRuns <= 0:
		return c, engine.Errorf(ErrBadRequest, "WithMaxConcurrent(%d): the cap must be positive", c.maxRuns)
	case c.memoryBudget < 0:
		return c, engine.Errorf(ErrBadRequest, "WithMemoryBudget(%d): the budget must be positive, or zero for the default", c.memoryBudget)
	case c.maxSessions <= 0:
		return c, engine.Errorf(ErrBadRequest, "WithMaxSessions(%d): the cap must be positive", c.maxSessions)
	case c.sessionIdle <= 0:
		return c, engine.Errorf(ErrBadRequest, "WithSessionIdle(%v): the time must be positive", c.sessionIdle)
	case c.logKeep < 0, c.logMax < 0:
		return c, engine.Errorf(ErrBadRequest, "WithLogLimits(%v, %d): a limit must be positive, or zero for none", c.logKeep, c.logMax)
	case c.cacheDir == "":
		return c, nil
	}
	dir, err := hostfs.Planned(c.cacheDir)
	if err != nil {
		return c, engine.Errorf(ErrBadRequest, "cannot find the cache folder %q: %w", c.cacheDir, err)
	}
	c.cacheDir = dir
	return c, nil
}
