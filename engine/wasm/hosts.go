package wasm

import (
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hosts"
	"github.com/ijfw/ijfw-wasm/policy"
)

// connectionOverhead is what each open connection counts for in the runner's budget, beside
// a descriptor: its buffers, and those of its links and of TLS.
const connectionOverhead = policy.MiB / 2

// openHosts returns what makes the HTTP requests that req allows, or nil if it allows none.
func openHosts(req *engine.Request) (*hosts.Client, error) {
	switch {
	case len(req.Policy.AllowHosts) == 0:
		return nil, nil
	case req.Policy.Deterministic:
		return nil, engine.Errorf(engine.CodeUnsupported, "%w", engine.Notice{
			Kind: engine.Conflict, Setting: engine.AllowHosts, Fact: "a deterministic run cannot make HTTP requests",
		})
	}
	client, err := hosts.NewClient(&req.Policy)
	if err != nil {
		return nil, engine.Errorf(engine.CodeBadRequest, "%w", err)
	}
	return client, nil
}

// offerHosts lets the guest use client. Its connections end with their links.
func (p *process) offerHosts(client *hosts.Client, req *engine.Request) {
	p.services.Hosts.Client, p.services.Hosts.Log = client, req.Log
	p.services.Hosts.Afford = func(count int) bool {
		before := p.share.connections
		p.share.connections = count
		if p.afford(len(p.memory.Bytes()), 0) {
			return true
		}
		p.share.connections = before
		p.account()
		return false
	}
}

// callWithHosts is callRun, during which requests can be made.
func (p *process) callWithHosts() (uint32, error) {
	if client := p.services.Hosts.Client; client != nil {
		client.Begin(p.services.Hosts.Log)
		defer func() {
			client.End()
			p.share.connections = client.Open()
		}()
	}
	return p.callRun()
}
