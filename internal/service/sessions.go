package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
	"github.com/ijfw/ijfw-wasm/internal/size"
)

// maxLost bounds the memory of closed sessions. A call to one that has been
// forgotten too is still told that its session is new.
const maxLost = 1024

const maxSessionName = 64

// join puts a job in the queue of its session, whose engine it then has.
func (s *Service) join(a *admitted, name string) (_ *place, notes []string, err error) {
	key := sessionKey{name: name}
	if key.language, err = ijfw.ParseLanguage(string(a.Language)); err != nil {
		return nil, nil, err
	}
	switch usable, _ := a.engines.Under(a.Policy); {
	case len(name) > maxSessionName:
		return nil, nil, badRequest("the session's name is longer than %d bytes", maxSessionName)
	case !usable.HasSessions():
		return nil, nil, engine.Errorf(ijfw.ErrUnsupported, `the %s engine has no sessions: leave out "session"`, usable.Usual().Name)
	case len(a.engines) > 1:
		a.engines = usable[:1]
		a.engines.DropGrants(&a.Policy)
	}
	return s.sessions.enter(key)
}

// call runs a job whose turn it is, and first opens its session if need be.
func (s *Service) call(ctx context.Context, named *namedSession, req *ijfw.Request, job *Job, out *Outcome) (err error) {
	if named.session == nil {
		config := ijfw.SessionConfig{Language: req.Language, AcceptTypeScript: req.AcceptTypeScript, Policy: req.Policy, SessionID: req.SessionID}
		config.Policy.Timeout = s.ceiling.Policy.Timeout // the job's is for this call alone
		if named.session, err = s.runner.Open(ctx, config); err != nil {
			return err
		}
	}
	out.CallResult, err = named.session.Run(ctx, ijfw.Call{
		Script: req.Script, Timeout: req.Policy.Timeout, Stdout: job.Stdout, Stderr: job.Stderr,
		Files: req.Files, Inputs: req.Inputs, ReturnValue: req.ReturnValue, ReturnFiles: req.ReturnFiles,
		Collect: s.collector(ctx, req, job, &named.shelf, out),
	})
	if errors.Is(err, ijfw.ErrSessionClosed) {
		named.session, named.shelf, named.announced = nil, nil, false
		return lostError(named.key, fmt.Sprintf("has ended (%v)", err))
	}
	if err != nil {
		return err
	}
	out.NewSession = !named.announced
	named.announced = named.announced || ctx.Err() == nil // nobody reads a cancelled call's reply
	return nil
}

// sessionKey names a session. Each language has its own names.
type sessionKey struct {
	language ijfw.Language
	name     string
}

func (k sessionKey) String() string {
	title := map[ijfw.Language]string{ijfw.Python: "Python", ijfw.JavaScript: "JavaScript", ijfw.TypeScript: "TypeScript"}[k.language]
	return fmt.Sprintf("the %s session %q", title, k.name)
}

type namedSession struct {
	key sessionKey

	// Guarded by the table's lock.
	users int // calls that are running or waiting
	used  time.Time
	last  chan struct{} // the done of the last call to enter

	// Owned by the call whose turn it is.
	session   *ijfw.Session // nil until opened
	shelf     *runlog.Shelf
	announced bool // a reply has said that the session is new
}

// place is a call's place in a session's queue. Its turn comes when ahead is closed.
type place struct {
	named       *namedSession
	ahead, done chan struct{}
}

// sessionTable holds the sessions by name. A model cannot close one, so at the
// cap, or the end of the budget, the one unused for longest makes room. No state is lost in silence: the
// call that causes it gets a warning, and the next call to a session that is
// gone fails without running, since its code counts on that state.
type sessionTable struct {
	limit int
	idle  time.Duration

	mu   sync.Mutex
	open map[sessionKey]*namedSession
	lost []loss // oldest first
}

type loss struct {
	key sessionKey
	how string
}

// enter joins the queue of a session, which stays in the table until leave.
func (t *sessionTable) enter(key sessionKey) (_ *place, warnings []string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, named := range t.open {
		if named.users == 0 && time.Since(named.used) >= t.idle {
			t.drop(named, fmt.Sprintf("expired after %s without a call", size.Time(t.idle)))
		}
	}
	if i := slices.IndexFunc(t.lost, func(l loss) bool { return l.key == key }); i >= 0 {
		err = lostError(key, t.lost[i].how)
		t.lost = slices.Delete(t.lost, i, i+1)
		return nil, nil, err
	}
	named := t.open[key]
	if named == nil {
		if len(t.open) >= t.limit {
			oldest := t.oldest()
			if oldest == nil {
				return nil, nil, engine.Errorf(ijfw.ErrTooManySessions,
					`all %d sessions that the server allows are running code: wait for one, or leave out "session"`, t.limit)
			}
			how := fmt.Sprintf("was closed to make room, as the server keeps at most %d", t.limit)
			t.drop(oldest, how)
			warnings = append(warnings, fmt.Sprintf("%s, unused for longest, %s: reuse a name to avoid this", oldest.key, how))
		}
		named = &namedSession{key: key, last: make(chan struct{})}
		close(named.last)
		t.open[key] = named
	}
	p := &place{named: named, ahead: named.last, done: make(chan struct{})}
	named.users++
	named.last = p.done
	return p, warnings, nil
}

// leave ends a call's turn.
func (t *sessionTable) leave(p *place) {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(p.done)
	named := p.named
	named.users--
	named.used = time.Now()
	if named.users == 0 && named.session == nil {
		delete(t.open, named.key)
	}
}

// makeRoom closes the session unused for longest, if err says that idle sessions kept
// a script from starting. It reports whether it did, and adds a warning.
func (t *sessionTable) makeRoom(err error, warnings *[]string) bool {
	if n, _ := errors.AsType[engine.Notice](err); n.Kind != engine.HeldBySessions {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	oldest := t.oldest()
	if oldest == nil {
		return false
	}
	const how = "was closed to make room, as idle sessions held all of the server's budget"
	t.drop(oldest, how)
	*warnings = append(*warnings, fmt.Sprintf("%s, unused for longest, %s: reuse a name to avoid this", oldest.key, how))
	return true
}

// oldest returns nil if every session is in use.
func (t *sessionTable) oldest() (oldest *namedSession) {
	for _, named := range t.open {
		if named.users == 0 && (oldest == nil || named.used.Before(oldest.used)) {
			oldest = named
		}
	}
	return oldest
}

// drop closes an unused session, under the lock so that the runner has room
// for whoever finds room in the table.
func (t *sessionTable) drop(named *namedSession, how string) {
	_ = named.session.Close()
	delete(t.open, named.key)
	if t.lost = append(t.lost, loss{named.key, how}); len(t.lost) > maxLost {
		t.lost = slices.Delete(t.lost, 0, 1)
	}
}

func lostError(key sessionKey, how string) error {
	return engine.Errorf(ijfw.ErrSessionClosed,
		"%s %s. Its variables and files are gone, and this code was not run. The next call with that name starts it afresh", key, how)
}
