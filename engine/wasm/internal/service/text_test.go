package service

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestTextDecode(t *testing.T) {
	long := "a" + strings.Repeat("\x82\xa0", textStep) // a character straddles each step
	for _, c := range []struct{ name, encoding, input, more, want, refusal string }{
		{name: "whole", encoding: "sjis", input: "\x82\xa0", more: "0", want: "2 あ"},
		{name: "unfinished", encoding: "sjis", input: "a\x82", more: "1", want: "1 a"},
		{name: "truncated", encoding: "sjis", input: "a\x82", more: "0", want: "2 a\ufffd"},
		{name: "steps", encoding: "sjis", input: long, more: "0", want: "32769 a" + strings.Repeat("あ", textStep)},
		{name: "stateful", encoding: "iso-2022-jp", input: "\x1b$B$\"", more: "0", want: "5 あ"},
		{name: "stateful stream", encoding: "iso-2022-jp", input: "a", more: "1", refusal: "as a stream"},
		{name: "unknown", encoding: "nope", more: "0", refusal: `no encoding "nope"`},
		{name: "threefold", encoding: "cp1251", input: "\x88\x88", more: "0", want: "2 €€"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := Session{Charge: func(int64) {}}
			out := make([]byte, 3*len(c.input))
			reply, err := s.Call([]byte("text.decode"), [][]byte{[]byte(c.encoding), out, []byte(c.input), []byte(c.more)})
			var got string
			if counts := [2]int{}; json.Unmarshal(reply, &counts) == nil {
				got = fmt.Sprintf("%d %s", counts[0], out[:counts[1]])
			}
			if got != c.want || (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("got %.40q, %v; want %.40q, refusal %q", got, err, c.want, c.refusal)
			}
		})
	}
}
