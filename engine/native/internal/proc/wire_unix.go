//go:build unix

package proc

import (
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
)

// A message is a length and then strings, with NUL between them. JSON would spoil the
// paths and arguments that are not UTF-8.

const maxMessage = 64 << 20

// fields passes over a message's parts in order, to append them or to fill them in.
type fields struct {
	parts   []string
	reading bool
}

func (f *fields) text(values ...*string) {
	for _, v := range values {
		if !f.reading {
			f.parts = append(f.parts, *v)
		} else if len(f.parts) > 0 {
			*v, f.parts = f.parts[0], f.parts[1:]
		}
	}
}

func number[T ~int | ~int64](f *fields, values ...*T) {
	for _, v := range values {
		text := strconv.FormatInt(int64(*v), 10)
		f.text(&text)
		if n, _ := strconv.ParseInt(text, 10, 64); f.reading {
			*v = T(n)
		}
	}
}

func (f *fields) flag(value bool) bool {
	text := strconv.FormatBool(value)
	f.text(&text)
	return text == "true"
}

func (f *fields) list(lists ...*[]string) {
	for _, list := range lists {
		n := len(*list)
		if number(f, &n); f.reading {
			*list = make([]string, max(0, min(n, len(f.parts))))
		}
		for i := range *list {
			f.text(&(*list)[i])
		}
	}
}

type message interface{ visit(*fields) }

func (p *Plan) visit(f *fields) {
	f.list(&p.Command, &p.Argv, &p.Env, &p.Folders)
	f.text(&p.Canary, &p.Sealed, &p.Dir)
	number(f, &p.Memory, &p.Data, &p.FileSize)
	if program, noStdin, oneOutput := f.flag(p.Program), f.flag(p.NoStdin), f.flag(p.OneOutput); f.reading {
		p.Program, p.NoStdin, p.OneOutput = program, noStdin, oneOutput
	}
	if !f.flag(p.Spec != nil) {
		return
	}
	var s jail.Spec
	if !f.reading {
		s = *p.Spec
	}
	links := slices.Collect(maps.Keys(s.Links))
	f.list(&s.ReadOnly, &s.Writable, &s.Masked, &links)
	targets := map[string]string{}
	for _, link := range links {
		target := s.Links[link]
		f.text(&target)
		targets[link] = target
	}
	f.text(&s.Dir)
	number(f, &s.TempBytes)
	if s.Network, s.Links = f.flag(s.Network), targets; f.reading {
		p.Spec = &s
	}
}

func (e *Exit) visit(f *fields) {
	number(f, &e.Code)
	number(f, &e.PeakMemory)
	f.text(&e.Signal, (*string)(&e.Limit), &e.Failure)
	e.running = f.flag(e.running)
}

func send(w io.Writer, m message) error {
	var f fields
	m.visit(&f)
	body := strings.Join(f.parts, "\x00")
	if strings.Count(body, "\x00") != len(f.parts)-1 {
		return errors.New("a path, argument or variable holds a NUL byte")
	}
	_, err := w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...))
	return err
}

func receive(r io.Reader, m message) error {
	var size [4]byte
	if _, err := io.ReadFull(r, size[:]); err != nil {
		return err
	}
	n := binary.BigEndian.Uint32(size[:])
	if n > maxMessage {
		return errors.New("a helper's message is too long")
	}
	body := make([]byte, n)
	if _, err := io.ReadFull(r, body); err != nil {
		return err
	}
	m.visit(&fields{parts: strings.Split(string(body), "\x00"), reading: true})
	return nil
}
