package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Request asks for one run. A field that is absent or null keeps its zero value,
// which stands for the server's own setting. A field's type says how it is read.
type Request struct {
	ID json.RawMessage `json:"id"`

	Language  *string  `json:"language"`
	Script    string   `json:"script"`
	Args      []string `json:"args"`
	Stdin     string   `json:"stdin"`
	SessionID Name     `json:"sessionId"`
	Engine    Name     `json:"engine"`
	VMOnly    *bool    `json:"vmOnly"`

	Files       Files  `json:"files"`
	Inputs      Inputs `json:"inputs"`
	ReturnFiles bool   `json:"returnFiles"`
	ReturnValue bool   `json:"returnValue"`

	Session      Name  `json:"session"`
	ForkFrom     Name  `json:"forkFrom"`
	CloseSession Name  `json:"closeSession"`
	Stream       bool  `json:"stream"`
	Tools        Tools `json:"tools"`
	Repeatable   bool  `json:"repeatable"`

	ProjectRoot   Name              `json:"projectRoot"`
	Overlay       *bool             `json:"overlay"`
	Cwd           Name              `json:"cwd"`
	AllowedPaths  []string          `json:"allowedPaths"`
	ReadPaths     []string          `json:"readPaths"`
	PythonPaths   []string          `json:"pythonPaths"`
	Hide          []string          `json:"hide"`
	AllowRun      []string          `json:"allowRun"`
	AllowHosts    []string          `json:"allowHosts"`
	AllowNet      *bool             `json:"allowNet"`
	Env           map[string]string `json:"env"`
	TimeoutMs     Limit             `json:"timeoutMs"`
	Fuel          Limit             `json:"fuel"`
	MemoryBytes   Limit             `json:"memoryBytes"`
	DiskBytes     Limit             `json:"diskBytes"`
	Deterministic *bool             `json:"deterministic"`
	Sandbox       Name              `json:"sandbox"`
	AllowDegraded *bool             `json:"allowDegraded"`
}

// Name is a string that is never given empty, which a policy would take for a
// default other than the server's.
type Name string

// Limit is a positive whole number.
type Limit int64

// Sessions names those in which the request must wait its turn.
func (r *Request) Sessions() []Name {
	if r.ForkFrom != "" {
		return []Name{r.Session, r.ForkFrom}
	}
	if name := cmp.Or(r.Session, r.CloseSession); name != "" {
		return []Name{name}
	}
	return nil
}

// Settings returns r with only what a server's flags could have set: the language, the
// engine, the log's folder, the grants and the limits.
func (r *Request) Settings() Request {
	s := *r
	s.ID, s.Script, s.Args, s.Stdin, s.Files, s.Inputs, s.Tools = nil, "", nil, "", nil, nil, nil
	s.Session, s.ForkFrom, s.CloseSession, s.ReturnFiles, s.ReturnValue, s.Stream, s.Repeatable = "", "", "", false, false, false, false
	return s
}

// Over returns p with the request's fields in place of its own, whatever they
// grant. Only hide and env add to what is there.
func (r *Request) Over(p policy.Policy) policy.Policy {
	p.ProjectRoot = cmp.Or(string(r.ProjectRoot), p.ProjectRoot)
	p.Cwd = cmp.Or(policy.Cwd(r.Cwd), p.Cwd)
	p.Sandbox = cmp.Or(policy.Sandbox(r.Sandbox), p.Sandbox)
	p.Overlay = *cmp.Or(r.Overlay, &p.Overlay)
	p.AllowNet = *cmp.Or(r.AllowNet, &p.AllowNet)
	p.AllowDegraded = *cmp.Or(r.AllowDegraded, &p.AllowDegraded)
	p.Deterministic = *cmp.Or(r.Deterministic, &p.Deterministic)
	p.Timeout = cmp.Or(time.Duration(min(r.TimeoutMs, math.MaxInt64/Limit(time.Millisecond)))*time.Millisecond, p.Timeout)
	p.Fuel = cmp.Or(int64(r.Fuel), p.Fuel)
	p.Memory = cmp.Or(int64(r.MemoryBytes), p.Memory)
	p.Disk = cmp.Or(int64(r.DiskBytes), p.Disk)
	p.AllowedPaths = listOr(r.AllowedPaths, p.AllowedPaths)
	p.ReadPaths = listOr(r.ReadPaths, p.ReadPaths)
	p.PythonPaths = listOr(r.PythonPaths, p.PythonPaths)
	p.AllowRun = listOr(r.AllowRun, p.AllowRun)
	p.AllowHosts = listOr(r.AllowHosts, p.AllowHosts)
	p.Hide = slices.Concat(p.Hide, r.Hide)
	if len(r.Env) > 0 {
		env := map[string]string{}
		maps.Copy(env, p.Env)
		maps.Copy(env, r.Env)
		p.Env = env
	}
	return p
}

// listOr tells an empty list, which takes grants away, from none.
func listOr(given, otherwise []string) []string {
	if given == nil {
		return otherwise
	}
	return given
}

// fields has the place of each name in a [Request].
var fields = func() map[string]int {
	places := map[string]int{}
	for field := range reflect.TypeFor[Request]().Fields() {
		places[field.Tag.Get("json")] = field.Index[0]
	}
	delete(places, "id")
	return places
}()

func badRequest(format string, args ...any) error {
	return engine.Errorf(engine.CodeBadRequest, format, args...)
}

// Parse reads a line strictly. It goes on past a bad field, so that the request
// has its id, if that can be read, even when there is an error.
func Parse(text []byte) (r Request, err error) {
	seen := map[string]bool{}
	var fault error
	err = eachMember(text, func(name string, value []byte) {
		place, known := fields[name]
		switch {
		case name == "id" && !seen[name]:
			if utf8.Valid(value) {
				r.ID = value
			}
		case fault != nil:
			return
		case seen[name]:
			fault = badRequest("the field %q appears twice: leave one out", name)
		case !known:
			fault = unknownField(name)
		case string(value) != "null":
			if err := read(value, reflect.ValueOf(&r).Elem().Field(place).Addr().Interface()); err != nil {
				fault = badRequest("%s %w", name, err)
			}
		}
		seen[name] = true
	})
	switch {
	case !utf8.Valid(text):
		return r, badRequest("the line is not UTF-8: write the requests in that encoding")
	case errors.Is(err, errTooMany):
		return r, fault
	case err != nil:
		return r, badRequest("the line is not one JSON object (%w): write each request on a line of its own", err)
	case fault == nil && r.CloseSession != "" && !reflect.DeepEqual(r, Request{ID: r.ID, CloseSession: r.CloseSession}):
		return r, badRequest("a line with closeSession runs nothing, and takes only an id: send the rest on a line of its own")
	}
	return r, fault
}

// Format writes what [Parse] reads. It leaves out the fields that are not set, so that an
// earlier release refuses only a request that needs a later one.
func Format(r *Request) ([]byte, error) {
	set := map[string]any{}
	for field, value := range reflect.ValueOf(r).Elem().Fields() {
		if !value.IsZero() {
			set[field.Tag.Get("json")] = value.Interface()
		}
	}
	return Marshal(set)
}

// eachMember visits the members of the object that is the whole of text, as far
// as it is well formed.
func eachMember(text []byte, visit func(name string, value []byte)) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return errors.New("it does not start with {")
	}
	for count := 0; decoder.More(); count++ {
		if count == maxItems {
			return errTooMany
		}
		token, err := decoder.Token()
		var value json.RawMessage
		if err == nil {
			err = decoder.Decode(&value)
		}
		if err == nil && decoder.InputOffset() == int64(len(text)) && value[0] <= '9' && value[0] != '"' {
			err = io.EOF // a number that may have lost digits
		}
		if err != nil {
			return syntaxError(err)
		}
		name, _ := token.(string)
		visit(name, value)
	}
	if _, err := decoder.Token(); err != nil {
		return syntaxError(err)
	}
	if rest := bytes.Trim(text[decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return fmt.Errorf("%.20q follows it", rest)
	}
	return nil
}

func syntaxError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it ends too soon")
	}
	return err
}

func unknownField(name string) error {
	names := append([]string{"id"}, slices.Sorted(maps.Keys(fields))...)
	for _, known := range names {
		if strings.EqualFold(strings.ReplaceAll(name, "_", ""), known) {
			return badRequest("unknown field %.80q: write %q", name, known)
		}
	}
	return badRequest("unknown field %.80q: the fields are %s", name, strings.Join(names, ", "))
}

func wrongType(want string, value []byte) error {
	got := cmp.Or(map[byte]string{'{': "an object", '[': "a list"}[value[0]], fmt.Sprintf("%.40s", value))
	if value[0] == '"' {
		got = "the string " + got
	}
	return fmt.Errorf("must be %s, not %s", want, got)
}

// read decodes value by the type of into. Its error continues a sentence that
// starts with the field's name.
func read(value []byte, into any) error {
	want, starts := "a string", `"`
	switch into := into.(type) {
	case *Limit:
		return readLimit(value, into)
	case *[]string:
		return readList(value, into)
	case *map[string]string:
		return readEnv(value, into)
	case json.Unmarshaler:
		return into.UnmarshalJSON(value)
	case *bool, **bool:
		want, starts = "true or false", "tf"
	case *Name:
		if string(value) == `""` {
			return errors.New("is empty: give a value, or leave it out for the command's")
		}
	}
	if !strings.Contains(starts, string(value[:1])) {
		return wrongType(want, value)
	}
	return json.Unmarshal(value, into)
}

// readLimit also takes 1000.0 and 1e3, as some languages write whole numbers.
func readLimit(value []byte, into *Limit) error {
	limit, err := strconv.ParseInt(string(value), 10, 64)
	if err != nil {
		number, err := strconv.ParseFloat(string(value), 64)
		switch {
		case number >= math.MaxInt64:
			return fmt.Errorf("is too large: %.40s", value)
		case err != nil, number != math.Trunc(number):
			return wrongType("a whole number", value)
		}
		limit = int64(max(number, 0))
	}
	if limit <= 0 {
		return fmt.Errorf("must be positive, not %.40s: leave it out for the command's limit", value)
	}
	*into = Limit(limit)
	return nil
}

// maxItems keeps a refusal cheap. What a list is for may set a lower cap.
const maxItems = 100_000

var errTooMany = fmt.Errorf("has more than %d items, which is the most for any list or object", maxItems)

func readList(value []byte, into *[]string) error {
	if value[0] != '[' {
		return wrongType("a list of strings", value)
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	_, _ = decoder.Token()
	for *into = []string{}; decoder.More(); {
		var item *string
		if decoder.Decode(&item) != nil || item == nil {
			return errors.New("must hold only strings")
		}
		if len(*into) == maxItems {
			return errTooMany
		}
		*into = append(*into, *item)
	}
	return nil
}

func readEnv(value []byte, into *map[string]string) (err error) {
	*into, err = readObject(value, "an object of strings", func(value []byte) (text string, err error) {
		err = read(value, &text)
		return text, err
	})
	return err
}

// readObject refuses a name that appears twice, where encoding/json would drop a value.
func readObject[T any](value []byte, want string, readMember func([]byte) (T, error)) (object map[string]T, fault error) {
	if value[0] != '{' {
		return nil, wrongType(want, value)
	}
	object = map[string]T{}
	err := eachMember(value, func(name string, value []byte) {
		if _, twice := object[name]; twice {
			fault = cmp.Or(fault, fmt.Errorf("has %.80q twice: leave one out", name))
		} else if member, err := readMember(value); err != nil {
			fault = cmp.Or(fault, fmt.Errorf("%.80q %w", name, err))
		} else {
			object[name] = member
		}
	})
	return object, cmp.Or(err, fault)
}
