package service

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"sync"

	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// MaxTenants is the most that one service keeps apart.
const MaxTenants = 1024

// Tenant is one of several parties that share a server. It holds no token, and its
// JSON form travels with a job.
type Tenant struct {
	Name string `json:"name"`

	// Policy has the fields of a request that grant or limit. They narrow the operator's
	// settings as a request's would, and are then the most that the tenant may ask for.
	Policy json.RawMessage `json:"policy,omitempty"`

	// Its shares. The server that it calls holds it to MaxRuns, and [Service.Divide] to MemoryBytes.
	MaxRuns     int   `json:"maxRuns,omitempty"`
	MaxSessions int   `json:"maxSessions,omitempty"`
	MemoryBytes int64 `json:"memoryBytes,omitempty"`
}

// Check reports what is wrong with t under any operator's settings.
func (t *Tenant) Check() error {
	_, err := t.ceiling()
	return err
}

var tenantName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`) })

func (t *Tenant) ceiling() (r wire.Request, err error) {
	switch {
	case !tenantName().MatchString(t.Name):
		return r, badRequest("%.80q is not a tenant's name: use up to 64 letters, digits, dots, dashes and underscores", t.Name)
	case t.MaxRuns < 0, t.MaxSessions < 0, t.MemoryBytes < 0:
		return r, t.fault(badRequest("a share is negative: give a positive one, or leave it out"))
	case len(t.Policy) == 0, string(t.Policy) == "null":
		return r, nil
	}
	if r, err = wire.Parse(t.Policy); err == nil && !reflect.DeepEqual(r, r.Settings()) {
		err = badRequest("its policy has a field that belongs to one request, such as script or session: keep only grants and limits")
	}
	return r, t.fault(err)
}

func (t *Tenant) fault(err error) error {
	if err == nil {
		return nil
	}
	return badRequest("the tenant %q: %s", t.Name, err.Error()) // without the advice for a request
}

// tenants holds a service for each, by name. The zero value is ready.
type tenants struct {
	mu  sync.Mutex
	all map[string]tenancy
}

type tenancy struct {
	*Service
	policy json.RawMessage
}

// For returns the service that runs the jobs of t, which is s itself for nil.
func (s *Service) For(t *Tenant) (*Service, error) {
	if t == nil {
		return s, nil
	}
	s.tenants.mu.Lock()
	defer s.tenants.mu.Unlock()
	known, ok := s.tenants.all[t.Name]
	switch {
	case ok && bytes.Equal(known.policy, t.Policy):
		return known.Service, nil
	case !ok && len(s.tenants.all) == MaxTenants:
		return nil, badRequest("%d tenants are served, which is the most", MaxTenants)
	}
	asked, err := t.ceiling()
	if err != nil {
		return nil, err
	}
	a, err := s.ceiling.narrow(&asked)
	if err != nil {
		return nil, t.fault(err)
	}
	config := s.config
	config.Base, config.Trust = a.Request, false
	config.Base.SessionID = cmp.Or(string(asked.SessionID), t.Name)
	config.MaxSessions = min(cmp.Or(t.MaxSessions, config.MaxSessions), config.MaxSessions)
	own, err := New(s.runner, config)
	if err != nil {
		return nil, t.fault(err)
	}
	if own.claims = s.claims; ok { // a gateway has brought a new policy, and sessions keep the grants that they have
		own.sessions, own.budget = known.sessions, known.budget
	} else if s.tenants.all == nil {
		s.tenants.all = map[string]tenancy{}
	}
	s.tenants.all[t.Name] = tenancy{own, t.Policy}
	return own, nil
}

// Share is how many scripts a tenant, or the operator's own caller for nil, may run at once.
type Share struct {
	Tenant *Tenant
	Runs   int
}

// Divide gives each tenant its own part of the memory budget, which is as for
// [ijfw.WithMemoryBudget], and its own places to run. It keeps back so many descriptors
// for clients. Call it before the first job.
func (s *Service) Divide(all []Share, memory int64, descriptors int) error {
	shares := make([]budget.Share, len(all))
	for i, share := range all {
		if shares[i].Places = share.Runs; share.Tenant != nil {
			shares[i].Memory = share.Tenant.MemoryBytes
		}
	}
	budgets, refusal := budget.Divide(memory, shares, int64(descriptors))
	if refusal != nil && refusal.Resource == budget.Descriptors {
		return badRequest("scripts need at least %d open files, and the limit leaves them %d: raise it with ulimit -n, or lower --max-connections",
			refusal.Wanted, refusal.Capacity)
	} else if refusal != nil {
		return badRequest("the tenants' shares of %s: lower their memoryBytes, or raise --memory-budget", refusal.Error())
	}
	for i, share := range all {
		own, err := s.For(share.Tenant)
		if err != nil {
			return err
		}
		own.budget = budgets[i]
	}
	return nil
}

// ClientDescriptors returns how many a server may use for its clients, and leave its scripts as many.
func ClientDescriptors() int { return int(min(budget.FreeDescriptors()/2, 1<<30)) }
