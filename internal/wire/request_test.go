package wire

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ijfw/ijfw-wasm/engine"
)

func TestParseIsStrictAndKeepsTheID(t *testing.T) {
	for _, c := range []struct{ line, id, fault string }{
		{`{"id":1,"allowNet":false,"args":[],"env":{},"fuel":null}`, `1`, ""},
		{` {"timeoutMs":1e3,"fuel":5.0,"id":[1, {"a":null}]} `, `[1, {"a":null}]`, ""},
		{`{"id":123456789012345678901234567890.10}`, `123456789012345678901234567890.10`, ""},
		{`{"id":"\u00e9<\ud800"}`, `"\u00e9<\ud800"`, ""},
		{`{"allowNet":"false","id":2}`, `2`, `allowNet must be true or false, not the string "false"`},
		{`{"allowNet":0}`, ``, `allowNet must be true or false, not 0`},
		{`{"script":["a"]}`, ``, `script must be a string, not a list`},
		{`{"args":"a"}`, ``, `args must be a list of strings`},
		{`{"args":["a",null]}`, ``, `args must hold only strings`},
		{`{"hide":[1]}`, ``, `hide must hold only strings`},
		{`{"env":["HOME"]}`, ``, `env must be an object of strings`},
		{`{"env":{"HOME":null}}`, ``, `env "HOME" must be a string, not null`},
		{`{"env":{"A":"1","A":"2"}}`, ``, `env has "A" twice`},
		{`{"timeoutMs":"5"}`, ``, `timeoutMs must be a whole number`},
		{`{"timeoutMs":0.5}`, ``, `timeoutMs must be a whole number`},
		{`{"fuel":0}`, ``, `fuel must be positive`},
		{`{"fuel":-0.0}`, ``, `fuel must be positive`},
		{`{"diskBytes":-1}`, ``, `diskBytes must be positive`},
		{`{"memoryBytes":9223372036854775808}`, ``, `memoryBytes is too large`},
		{`{"memoryBytes":1e999}`, ``, `memoryBytes is too large`},
		{`{"projectRoot":""}`, ``, `projectRoot is empty`},
		{`{"allownet":true,"id":3}`, `3`, `unknown field "allownet": write "allowNet"`},
		{`{"ID":3}`, ``, `write "id"`},
		{`{"code":null}`, ``, `unknown field "code": the fields are id, `},
		{`{"fuel":null,"fu\u0065l":1,"id":4}`, `4`, `"fuel" appears twice`},
		{`{"id":5,"id":6}`, `5`, `"id" appears twice`},
		{`{"id":7} {"id":8}`, `7`, `follows it`},
		{`{"id":7}]`, `7`, `follows it`},
		{`{"id":9,"script":"unfinished`, `9`, `ends too soon`},
		{`{"id":9,}`, `9`, `not one JSON object`},
		{`{"id":9]`, `9`, `not one JSON object`},
		{`{"id":10`, ``, `ends too soon`},
		{`[{"id":11}]`, ``, `does not start with {`},
		{`null`, ``, `does not start with {`},
		{"{\"id\":12,\"script\":\"\xff\"}", `12`, `not UTF-8`},
		{"{\"id\":\"\xff\"}", ``, `not UTF-8`},
	} {
		r, err := Parse([]byte(c.line))
		if string(r.ID) != c.id {
			t.Errorf("%s: id %s, want %s", c.line, r.ID, c.id)
		}
		wantFault(t, c.line, err, c.fault)
	}
}

// wantFault wants a bad request whose message holds fault, or no error if that is empty.
func wantFault(t *testing.T, subject string, err error, fault string) {
	t.Helper()
	if fault == "" && err != nil || fault != "" && (!errors.Is(err, engine.CodeBadRequest) || !strings.Contains(err.Error(), fault)) {
		t.Errorf("%s: got error %v, want %q", subject, err, fault)
	}
}

func TestReaderSplitsLines(t *testing.T) {
	reader := NewLines(iotest.OneByteReader(strings.NewReader("\ufeffone\r\n\n \t\r\n12345678\n123456789\nlast")), 8)
	var got []string
	for _, number := range []int64{1, 4, 5, 6} {
		l, err := reader.Next()
		if err != nil || l.Number != number || l.TooLong != (number == 5) {
			t.Fatalf("got %+v, %v, want line %d", l, err, number)
		}
		got = append(got, string(l.Text))
	}
	if _, err := reader.Next(); !errors.Is(err, io.EOF) || !slices.Equal(got, []string{"one\r", "12345678", "123456789", "last"}) {
		t.Errorf("got %q, then %v", got, err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestAnOverlongLineIsSkippedInBoundedMemory(t *testing.T) {
	const limit, length = 1 << 20, 200 << 20
	reader := NewLines(io.MultiReader(strings.NewReader(`{"id":1,"script":"`), io.LimitReader(endless{}, length), strings.NewReader("\nnext")), limit)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	long, _ := reader.Next()
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 4*limit {
		t.Errorf("allocated %d bytes", used)
	}
	r, _ := Parse(long.Text)
	if next, _ := reader.Next(); !long.TooLong || string(r.ID) != "1" || string(next.Text) != "next" {
		t.Errorf("too long %t, id %s, then %q", long.TooLong, r.ID, next.Text)
	}
}

func TestListsHaveACap(t *testing.T) {
	for count, fault := range map[int]string{maxItems: "", maxItems + 1: "more than 100000 items"} {
		_, err := Parse([]byte(`{"hide":["a"` + strings.Repeat(`,"a"`, count-1) + `]}`))
		wantFault(t, "hide", err, fault)
		var members []string
		for i := range count {
			members = append(members, `"`+strconv.Itoa(i)+`":""`)
		}
		_, err = Parse([]byte(`{"env":{` + strings.Join(members, ",") + `}}`))
		wantFault(t, "env", err, fault)
	}
	_, err := Parse([]byte(`{"fuel":1` + strings.Repeat(`,"fuel":1`, maxItems) + `}`))
	wantFault(t, "fields", err, "twice")
}
