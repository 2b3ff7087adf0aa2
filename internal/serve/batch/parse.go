package batch

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/engine"
)

// request is what a line says. A field that is absent or null stays nil.
type request struct {
	id json.RawMessage

	language, script, stdin, sessionID               *string
	engine, projectRoot, cwd, sandbox                *string
	vmOnly, allowNet, deterministic, allowDegraded   *bool
	timeoutMs, fuel, memoryBytes, diskBytes          *int64
	args, allowedPaths, readPaths, pythonPaths, hide []string
	env                                              map[string]string
}

// fields reads each name but id. A reader's error continues a sentence that
// starts with the name.
var fields = map[string]func(*request, []byte) error{
	"language":      func(r *request, v []byte) error { return readString(v, &r.language) },
	"script":        func(r *request, v []byte) error { return readString(v, &r.script) },
	"args":          func(r *request, v []byte) error { return readList(v, &r.args) },
	"stdin":         func(r *request, v []byte) error { return readString(v, &r.stdin) },
	"sessionId":     func(r *request, v []byte) error { return readName(v, &r.sessionID) },
	"engine":        func(r *request, v []byte) error { return readName(v, &r.engine) },
	"vmOnly":        func(r *request, v []byte) error { return readBool(v, &r.vmOnly) },
	"projectRoot":   func(r *request, v []byte) error { return readName(v, &r.projectRoot) },
	"cwd":           func(r *request, v []byte) error { return readName(v, &r.cwd) },
	"allowedPaths":  func(r *request, v []byte) error { return readList(v, &r.allowedPaths) },
	"readPaths":     func(r *request, v []byte) error { return readList(v, &r.readPaths) },
	"pythonPaths":   func(r *request, v []byte) error { return readList(v, &r.pythonPaths) },
	"hide":          func(r *request, v []byte) error { return readList(v, &r.hide) },
	"allowNet":      func(r *request, v []byte) error { return readBool(v, &r.allowNet) },
	"timeoutMs":     func(r *request, v []byte) error { return readLimit(v, &r.timeoutMs) },
	"fuel":          func(r *request, v []byte) error { return readLimit(v, &r.fuel) },
	"memoryBytes":   func(r *request, v []byte) error { return readLimit(v, &r.memoryBytes) },
	"diskBytes":     func(r *request, v []byte) error { return readLimit(v, &r.diskBytes) },
	"env":           func(r *request, v []byte) error { return readEnv(v, &r.env) },
	"deterministic": func(r *request, v []byte) error { return readBool(v, &r.deterministic) },
	"sandbox":       func(r *request, v []byte) error { return readName(v, &r.sandbox) },
	"allowDegraded": func(r *request, v []byte) error { return readBool(v, &r.allowDegraded) },
}

func badRequest(format string, args ...any) error {
	return engine.Errorf(engine.CodeBadRequest, format, args...)
}

// parse reads a line strictly. It goes on past a bad field, so that the request
// has its id, if that can be read, even when there is an error.
func parse(text []byte) (r request, err error) {
	seen := map[string]bool{}
	var fault error
	err = eachMember(text, func(name string, value []byte) {
		read, known := fields[name]
		switch {
		case name == "id" && !seen[name]:
			if utf8.Valid(value) {
				r.id = value
			}
		case fault != nil:
			return
		case seen[name]:
			fault = badRequest("the field %q appears twice: leave one out", name)
		case !known:
			fault = unknownField(name)
		case string(value) != "null":
			if err := read(&r, value); err != nil {
				fault = badRequest("%s %w", name, err)
			}
		}
		seen[name] = true
	})
	switch {
	case !utf8.Valid(text):
		return r, badRequest("the line is not UTF-8: write the requests in that encoding")
	case err != nil:
		return r, badRequest("the line is not one JSON object (%w): write each request on a line of its own", err)
	}
	return r, fault
}

// eachMember visits the members of the object that is the whole of text, as far
// as it is well formed.
func eachMember(text []byte, visit func(name string, value []byte)) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return errors.New("it does not start with {")
	}
	for decoder.More() {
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

func readString(value []byte, into **string) error {
	if value[0] != '"' {
		return wrongType("a string", value)
	}
	return json.Unmarshal(value, into)
}

// readName refuses the empty string, which a policy would take for a default
// other than the flags'.
func readName(value []byte, into **string) error {
	if string(value) == `""` {
		return errors.New("is empty: give a value, or leave it out for the command's")
	}
	return readString(value, into)
}

func readBool(value []byte, into **bool) error {
	if value[0] != 't' && value[0] != 'f' {
		return wrongType("true or false", value)
	}
	*into = new(value[0] == 't')
	return nil
}

// readLimit also takes 1000.0 and 1e3, as some languages write whole numbers.
func readLimit(value []byte, into **int64) error {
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
	*into = &limit
	return nil
}

func readList(value []byte, into *[]string) error {
	if value[0] != '[' {
		return wrongType("a list of strings", value)
	}
	var items []*string
	if json.Unmarshal(value, &items) != nil || slices.Contains(items, nil) {
		return errors.New("must hold only strings")
	}
	*into = make([]string, len(items))
	for i, item := range items {
		(*into)[i] = *item
	}
	return nil
}

func readEnv(value []byte, into *map[string]string) (fault error) {
	if value[0] != '{' {
		return wrongType("an object of strings", value)
	}
	env := map[string]string{}
	*into = env
	err := eachMember(value, func(name string, value []byte) {
		var text *string
		if _, twice := env[name]; twice {
			fault = cmp.Or(fault, fmt.Errorf("has %.80q twice: leave one out", name))
		} else if err := readString(value, &text); err != nil {
			fault = cmp.Or(fault, fmt.Errorf("%.80q %w", name, err))
		} else {
			env[name] = *text
		}
	})
	return cmp.Or(err, fault)
}
