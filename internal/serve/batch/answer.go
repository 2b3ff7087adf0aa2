package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// answer is the outcome of one line, ready to write.
type answer struct {
	text            []byte
	failed, refused bool
}

// newAnswer writes the id and the line's number, then the result or the error.
func newAnswer(id json.RawMessage, number int64, res ijfw.Result, err error) answer {
	var body []byte
	if err == nil {
		body, err = res.MarshalJSON()
	}
	if err != nil {
		body = errorJSON(err)
	}
	var text bytes.Buffer
	text.Grow(len(id) + len(body) + 40)
	text.WriteString(`{"id":`)
	if json.Compact(&text, id) != nil {
		text.WriteString("null")
	}
	fmt.Fprintf(&text, `,"line":%d,`, number)
	text.Write(body[1:])
	text.WriteByte('\n')
	return answer{text: text.Bytes(), failed: err == nil && !res.OK(), refused: err != nil}
}

func errorJSON(err error) []byte {
	report := struct {
		Error string    `json:"error"`
		Code  ijfw.Code `json:"code"`
	}{err.Error(), ijfw.ErrStartFailed}
	if coded, ok := errors.AsType[*ijfw.Error](err); ok {
		report.Code = coded.Code
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(report) // two strings always encode
	return bytes.TrimSpace(text.Bytes())
}
