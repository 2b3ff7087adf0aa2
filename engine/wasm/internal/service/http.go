package service

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/hint"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/hosts"
)

const connectCost = 20_000 // fuel

func init() { register(httpHandlers) }

var httpHandlers = map[string]handler{
	"http.granted": {0, func(s *Session, _ [][]byte) ([]byte, error) {
		if s.Hosts.Client == nil {
			return nil, nil
		}
		return []byte("1"), nil
	}},
	"http.connect": {2, connect},
}

// Hosts is what the http.* services offer. The zero value reaches nothing.
type Hosts struct {
	Client *hosts.Client
	Log    func(line string)

	// Afford reports whether the runner has room for so many connections at once.
	Afford func(count int) bool
}

// connect replies with the descriptors to read and to write, or with a code and its cause.
func connect(s *Session, args [][]byte) ([]byte, error) {
	s.Charge(connectCost)
	const longest = 2000 // more than any host that is accepted
	host := string(args[0][:min(len(args[0]), longest)])
	target, err := hosts.NewTarget(host, shortName(args[1]))
	if err != nil {
		return fmt.Appendf(nil, "ENOTFOUND %.80q %v", host, err), nil
	}
	client := s.Hosts.Client
	if client == nil || !client.Allows(target) {
		kind := hint.Host
		if client == nil {
			kind = hint.NoHosts
		}
		// The last comes first, as it is the likeliest to have ended the script.
		trouble := hint.Trouble{Kind: kind, Detail: target.Entry()}
		others := slices.DeleteFunc(s.Script.Lacked, func(t hint.Trouble) bool { return t == trouble })
		s.Script.Lacked = slices.Insert(others[:min(len(others), maxWarnings-1)], 0, trouble)
	}
	if client == nil {
		return fmt.Appendf(nil, "EACCES %s cannot be reached: the sandbox has no network", target), nil
	}
	s.System.Pump() // which ends the connections that the guest has closed
	if !s.Hosts.Afford(min(client.Open()+1, hosts.MaxConnections)) {
		return []byte("EMFILE the runner has no room for another connection"), nil
	}

	const noDescriptors = "EMFILE the script has too many descriptors open"
	reader, fed, errno := s.System.Pipe()
	if errno != vfs.OK {
		return []byte(noDescriptors), nil
	}
	defer s.System.Release(fed)
	drained, writer, errno := s.System.Pipe()
	if errno != vfs.OK {
		s.System.Release(reader)
		return []byte(noDescriptors), nil
	}
	defer s.System.Release(drained)
	to, from, err := client.Connect(target)
	if err == nil {
		_, feeding := s.System.Feed(fed, from)
		if _, draining := s.System.Drain(drained, to); cmp.Or(feeding, draining) == vfs.OK {
			return fmt.Appendf(nil, "%d %d", reader, writer), nil
		}
	}
	s.System.Release(reader)
	s.System.Release(writer)
	if err != nil {
		return []byte(err.Error()), nil
	}
	return []byte(noDescriptors), nil
}
