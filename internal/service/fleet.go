package service

import (
	"encoding/json"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/engines"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// What the worker of a fleet asks its service, beside running jobs.

// MayHaveEffects reports whether a job's grants let its script change anything outside
// its own run. Tools are not counted, as their caller knows whether they were called.
func (s *Service) MayHaveEffects(job *Job) bool {
	s, err := s.For(job.Tenant)
	if err != nil {
		return false // it will be refused
	}
	p := job.Over(s.config.Base.Policy)
	return len(p.AllowedPaths)+len(p.AllowHosts)+len(p.AllowRun) > 0 || p.AllowNet || p.AllowDegraded
}

// HasSession reports whether the session of that name is open for job.
func (s *Service) HasSession(job *Job, name wire.Name) bool {
	s, err := s.For(job.Tenant)
	if err != nil {
		return false
	}
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	return s.sessions.open[sessionKey{job.Space, string(name)}] != nil
}

// HasRoomForSession reports whether another could open without closing any, whoever has those.
func (s *Service) HasRoomForSession() bool {
	open := s.sessions.live()
	s.tenants.mu.Lock()
	defer s.tenants.mu.Unlock()
	for _, tenant := range s.tenants.all {
		open += tenant.sessions.live()
	}
	return open < s.config.MaxSessions
}

func (t *sessionTable) live() (count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, named := range t.open {
		if named.users > 0 || time.Since(named.used) < t.idle {
			count++
		}
	}
	return count
}

// termsForm is [Terms] as JSON. Its own fields take the place of those that have none.
type termsForm struct {
	Terms
	Engines []string
	Refusal *wire.Error
}

// Encode returns the terms for another process, without the values that may be secret.
func (t Terms) Encode() ([]byte, error) {
	form := termsForm{Terms: t}
	form.Policy.Env = nil // a host header leaves out its own
	for _, e := range t.Engines {
		form.Engines = append(form.Engines, e.Capabilities().Name)
	}
	if t.Refusal != nil {
		form.Refusal = new(wire.ErrorOf(t.Refusal, ijfw.ErrUnsupported))
	}
	return json.Marshal(form)
}

// DecodeTerms reads what [Terms.Encode] wrote.
func DecodeTerms(text []byte) (Terms, error) {
	var form termsForm
	if err := json.Unmarshal(text, &form); err != nil {
		return Terms{}, err
	}
	for _, name := range form.Engines {
		named, err := engines.Named(name)
		if err != nil {
			return Terms{}, err
		}
		form.Terms.Engines = append(form.Terms.Engines, named...)
	}
	if len(form.Engines) == 0 {
		return Terms{}, badRequest("the terms name no engine")
	}
	if r := form.Refusal; r != nil {
		form.Terms.Refusal = engine.Errorf(r.Code, "%s", r.Error)
	}
	return form.Terms, nil
}
