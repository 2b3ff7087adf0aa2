package jsonvalue

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

type paging struct {
	Limit uint8 `json:"limit,omitempty"`
}

type order struct {
	paging
	Name   string `json:"name"`
	Items  []int  `json:"items"`
	Point  [2]float64
	Note   *string   `json:"note"`
	When   time.Time `json:"when"`
	Extra  any       `json:"extra"`
	Next   *order    `json:"next"`
	Secret string    `json:"-"`
	hidden string
}

func argument[T any](args ...string) string {
	raw := make([]json.RawMessage, len(args))
	for i, arg := range args {
		raw[i] = json.RawMessage(arg)
	}
	value, err := Argument[T](raw)
	if err != nil {
		return err.Error()
	}
	text, err := Encode(value)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func TestArgument(t *testing.T) {
	for _, c := range [][2]string{
		{argument[int64]("9223372036854775807"), "9223372036854775807"},
		{argument[int64]("9223372036854775808"), "the argument must be an integer of 64 bits, not 9223372036854775808"},
		{argument[int32]("1.5"), "the argument must be an integer of 32 bits, not 1.5"},
		{argument[bool]("null"), "the argument must be a boolean, not null"},
		{argument[*bool]("null"), "null"},
		{argument[*bool](), "null"},
		{argument[string](), "takes one argument, a string, but got none"},
		{argument[string](`{"a":1}`), "the argument must be a string, not an object"},
		{argument[time.Time](), "takes one argument, a string, but got none"},
		{argument[struct{}](), "{}"},
		{argument[struct{}](`{"a":1}`), `"a" is not a field; there are none`},
		{argument[[]byte](`"aGk="`), `"aGk="`},
		{argument[any]("[123456789012345678901]"), "[123456789012345678901]"},
		{argument[json.RawMessage]("null"), "null"},
		{argument[map[string]bool](`{"a":null}`), `"a" must be a boolean, not null`},
		{argument[order](`{"limit":3,"point":[1,2],"note":null,"items":null}`), `{"limit":3,"name":"","items":null,"Point":[1,2],"note":null,`},
		{argument[order](`{"limit":256}`), `"limit" must be an unsigned integer of 8 bits, not 256`},
		{argument[order](`{"next":{"name":true}}`), `"next.name" must be a string, not a boolean`},
		{argument[order](`{"next":{"items":[1,null]}}`), `"next.items[1]" must be an integer of`},
		{argument[order](`{"Point":[1,2,3]}`), `"Point" must have 2 items, not 3`},
		{argument[order](`{"Secret":""}`), `"Secret" is not a field; the fields are limit, name, items, Point, note, when, extra, next`},
		{argument[order](`{"when":"today"}`), `parsing time "today"`},
	} {
		if !strings.HasPrefix(c[0], c[1]) {
			t.Errorf("got %s\nwant %s", c[0], c[1])
		}
	}
}

func TestEncodeRefusesBadText(t *testing.T) {
	bad := "\xff"
	for _, value := range []any{bad, &bad, map[string]int{bad: 1}, []any{order{Next: &order{Name: bad}}}, json.RawMessage(`"` + bad + `"`)} {
		if text, err := Encode(value); err == nil {
			t.Errorf("%#v became %s", value, text)
		}
	}
	for _, value := range []any{"\ufffd", `\ufffd`, json.RawMessage(`"\ufffd"`), []byte(bad), order{Name: `\ufffd`, Secret: bad, hidden: bad}} {
		if _, err := Encode(value); err != nil {
			t.Errorf("%#v: %v", value, err)
		}
	}
}

// FuzzArgument checks that what is accepted can be sent back and accepted again.
func FuzzArgument(f *testing.F) {
	f.Add(`{"limit":1,"items":[1],"next":{"Point":[0,1e99],"extra":{"a":null}}}`)
	f.Add(`{"next":{"other":[null]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if first := argument[order](text); strings.HasPrefix(first, "{") && argument[order](first) != first {
			t.Errorf("%s became %s", first, argument[order](first))
		}
	})
}
