package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/internal/wire"
	"github.com/ijfw/ijfw-wasm/policy"
)

// maxLost bounds the memory of closed sessions. A call to one that has been
// forgotten too is still told that its session is new.
const maxLost = 1024

const maxSessionName = 64

// join puts a job in the queue of its session, whose engine it then has.
func (s *Service) join(a *admitted, job *Job) (_ *place, notes []string, err error) {
	switch usable, _ := a.engines.Under(a.Policy); {
	case len(job.Session) > maxSessionName:
		return nil, nil, badRequest("the session's name is longer than %d bytes", maxSessionName)
	case job.ForkFrom != "" && (job.Session == "" || job.Session == job.ForkFrom):
		return nil, nil, badRequest("forkFrom needs a session of another name, to be the copy")
	case len(job.Args) > 0 || job.Stdin != "":
		return nil, nil, engine.Errorf(ijfw.ErrUnsupported, "a session has no args or stdin: pass the data as inputs or files")
	case !usable.HasSessions():
		return nil, nil, engine.Errorf(ijfw.ErrUnsupported, `the %s engine has no sessions: leave out "session"`, usable.Usual().Name)
	case len(a.engines) > 1:
		a.engines = usable[:1]
		a.engines.DropGrants(&a.Policy)
	}
	return s.sessions.enter(sessionKey{job.Space, string(job.Session)}, string(job.ForkFrom), job.Evictable)
}

// fork starts a job's session as a copy of another, if it asks for that.
func (s *Service) fork(ctx context.Context, turn *place, a *admitted, job *Job) (err error) {
	if turn.source == nil {
		return nil
	}
	defer s.sessions.leave(turn.source)
	<-turn.source.ahead
	original, named := turn.source.named, turn.named
	switch {
	case named.session != nil:
		return badRequest("%s exists, and forkFrom needs a new name: close it, or choose another", named.key)
	case original.session == nil:
		return noSource(original.key)
	}
	if err := original.adopt(a, job); err != nil {
		return err
	}
	if named.session, err = original.session.Fork(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	named.opener, named.tools, named.announced = original.opener, original.tools, named.session != nil
	a.Script = cmp.Or(a.Script, " ") // a fork needs none
	return nil
}

func noSource(key sessionKey) error {
	return engine.Errorf(ijfw.ErrSessionClosed, "cannot fork %s, which is not open", key)
}

// adopt gives a job the language and grants of its session, if that is open. The job
// may leave them out or repeat them, and only its timeout is its own. It has the
// tools of the last job, unless it lists its own.
func (n *namedSession) adopt(a *admitted, job *Job) error {
	if n.session == nil {
		return nil
	}
	if job.Language != nil {
		if language, err := ijfw.ParseLanguage(*job.Language); err != nil {
			return err
		} else if language != n.opener.Language {
			return badRequest("%s runs %s, not %s: use another name", n.key, n.opener.Language, language)
		}
	}
	same := func(p policy.Policy) bool {
		p.Timeout = n.opener.Policy.Timeout
		return reflect.DeepEqual(p, n.opener.Policy)
	}
	if !same(job.Over(n.opener.Policy)) && !same(a.Policy) {
		return badRequest("%s keeps the grants and limits of its first request, and only timeoutMs may differ: use another name", n.key)
	}
	if job.Tools == nil {
		job.Tools = n.tools
	}
	a.Language, a.grants, a.engines = n.opener.Language, n.opener.grants, n.opener.engines
	timeout := a.Policy.Timeout
	a.Policy = n.opener.Policy
	a.Policy.Timeout = timeout
	return nil
}

// call runs a job whose turn it is, and first opens its session if need be.
func (s *Service) call(ctx context.Context, named *namedSession, a *admitted, job *Job, out *Outcome) (err error) {
	req := &a.Request
	if named.session == nil {
		if req.Language, err = ijfw.ParseLanguage(string(req.Language)); err != nil {
			return err
		}
		named.opener = admitted{ijfw.Request{Language: req.Language, Policy: req.Policy}, a.engines, a.grants}
		config := ijfw.SessionConfig{Language: req.Language, AcceptTypeScript: req.AcceptTypeScript, Policy: req.Policy, SessionID: req.SessionID}
		config.Policy.Timeout = s.ceiling.Policy.Timeout // the job's is for this call alone
		if s.config.Trust {
			config.Policy.Timeout = policy.DefaultMaxTimeout
		}
		if named.session, err = s.runner.Open(ctx, config); err != nil {
			return err
		}
	}
	req.Policy.Timeout = cmp.Or(req.Policy.Timeout, policy.DefaultTimeout)
	out.CallResult, err = named.session.Run(ctx, ijfw.Call{
		Script: req.Script, Timeout: req.Policy.Timeout, Stdout: job.Stdout, Stderr: job.Stderr,
		Data: &ijfw.CallData{
			Tools: req.Tools, Files: req.Files, Inputs: req.Inputs, ReturnValue: req.ReturnValue, ReturnFiles: req.ReturnFiles,
			Collect: s.collector(ctx, req, job, &named.shelf, out),
		},
	})
	if errors.Is(err, ijfw.ErrSessionClosed) {
		named.forget()
		return lostError(named.key, fmt.Sprintf("has ended (%v)", err))
	}
	if err != nil {
		return err
	}
	named.tools = job.Tools
	out.NewSession = !named.announced
	named.announced = named.announced || ctx.Err() == nil // nobody reads a cancelled call's reply
	return nil
}

type sessionKey struct{ space, name string }

func (k sessionKey) String() string {
	kind, _, _ := strings.Cut(k.space, " ")
	return fmt.Sprintf("the %s %q", strings.TrimSpace(kind+" session"), k.name)
}

type namedSession struct {
	key       sessionKey
	evictable bool

	// Guarded by the table's lock.
	users int // calls that are running or waiting
	used  time.Time
	last  chan struct{} // the done of the last call to enter

	// Owned by the call whose turn it is.
	session   *ijfw.Session // nil until opened
	opener    admitted      // the language and grants that it was opened with
	tools     wire.Tools
	shelf     *runlog.Shelf
	announced bool // a reply has said that the session is new
}

// place is a call's place in a session's queue. Its turn comes when ahead is closed.
type place struct {
	named       *namedSession
	ahead, done chan struct{}
	source      *place // in the queue of the session to be forked
}

// sessionTable holds the sessions by name. The evictable one that is unused for
// longest makes room at the cap, or the end of the budget. No state is lost in
// silence: the call that causes it gets a warning, and the next call to a session
// that is gone fails without running, since its code counts on that state.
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

// enter joins the queue of a session, which stays in the table until leave. If source
// names another, it joins that one's too, at the same moment, so that no two wait for each other.
func (t *sessionTable) enter(key sessionKey, source string, evictable bool) (_ *place, warnings []string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, named := range t.open {
		if named.users == 0 && time.Since(named.used) >= t.idle {
			t.drop(named, fmt.Sprintf("expired after %s without a call", size.Time(t.idle)))
		}
	}
	original := t.open[sessionKey{key.space, source}]
	if source != "" {
		if original == nil {
			return nil, nil, noSource(sessionKey{key.space, source})
		}
		original.users++ // so that it does not make room
		defer func() { original.users-- }()
		t.lost = slices.DeleteFunc(t.lost, func(l loss) bool { return l.key == key })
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
			if oldest == nil && !evictable {
				return nil, nil, engine.Errorf(ijfw.ErrTooManySessions, "%d sessions are open, which is the most allowed: close one first", t.limit)
			} else if oldest == nil {
				return nil, nil, engine.Errorf(ijfw.ErrTooManySessions,
					`all %d sessions that the server allows are running code: wait for one, or leave out "session"`, t.limit)
			}
			how := fmt.Sprintf("was closed to make room, as the server keeps at most %d", t.limit)
			t.drop(oldest, how)
			warnings = append(warnings, fmt.Sprintf("%s, unused for longest, %s: reuse a name to avoid this", oldest.key, how))
		}
		named = &namedSession{key: key, evictable: evictable, last: make(chan struct{})}
		close(named.last)
		t.open[key] = named
	}
	p := named.line()
	if original != nil {
		p.source = original.line()
	}
	return p, warnings, nil
}

// line returns the next place in the session's queue. It needs the table's lock.
func (n *namedSession) line() *place {
	p := &place{named: n, ahead: n.last, done: make(chan struct{})}
	n.users++
	n.last = p.done
	return p
}

// close ends a session, if there is one, once its earlier jobs have.
func (t *sessionTable) close(key sessionKey, queued func()) {
	var turn *place
	t.mu.Lock()
	t.lost = slices.DeleteFunc(t.lost, func(l loss) bool { return l.key == key })
	if named := t.open[key]; named != nil {
		turn = named.line()
	}
	t.mu.Unlock()
	if queued != nil {
		queued()
	}
	if turn == nil {
		return
	}
	defer t.leave(turn)
	if <-turn.ahead; turn.named.session != nil {
		_ = turn.named.session.Close()
		turn.named.forget()
	}
}

func (n *namedSession) forget() { n.session, n.shelf, n.announced = nil, nil, false }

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

// oldest returns nil if no evictable session is idle.
func (t *sessionTable) oldest() (oldest *namedSession) {
	for _, named := range t.open {
		if named.evictable && named.users == 0 && (oldest == nil || named.used.Before(oldest.used)) {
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
