package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Event is a line to a client that is not an answer.
type Event struct {
	ID    json.RawMessage `json:"id"`    // of the request that it belongs to
	Event string          `json:"event"` // stdout, stderr or call
	Data  string          `json:"data,omitempty"`

	// A call to one of the client's tools.
	Call int64             `json:"call,omitempty"`
	Name string            `json:"name,omitempty"`
	Args []json.RawMessage `json:"args,omitzero"`
}

// Line returns the event as it is sent.
func (e Event) Line() []byte {
	text, _ := Marshal(e) // strings, and JSON that has been checked
	return append(text, '\n')
}

// Closed answers a request to close a session.
type Closed struct {
	Closed bool `json:"closed"`
}

// Reply answers the [Event] of a call.
type Reply struct {
	Call   int64
	Result json.RawMessage
	Err    error
}

// Message is a line from a client: a reply, the id of a request to cancel, or else a request.
type Message struct {
	Reply  *Reply
	Cancel json.RawMessage
	Request
}

// ParseMessage reads a line as [Parse] does. A malformed reply that has its
// number is no error, but fails its call.
func ParseMessage(line Line) (m Message, err error) {
	if m.Request, err = Parse(line.Text); line.TooLong {
		err = badRequest("the line is longer than %d MiB: move its data into a file that the script reads", MaxLine>>20)
	}
	if err == nil { // as it is not for the others, whose fields a request lacks
		return m, nil
	}
	members := map[string]json.RawMessage{}
	fault := eachMember(line.Text, func(name string, value []byte) { members[name] = value })
	switch {
	case members["reply"] != nil:
		reply := &Reply{}
		if json.Unmarshal(members["reply"], &reply.Call) != nil {
			return m, badRequest("reply must be the number of a call, not %.40s", members["reply"])
		}
		reply.Result, reply.Err = readOutcome(members, fault, line.TooLong)
		return Message{Reply: reply}, nil
	case members["cancel"] != nil && fault == nil && len(members) == 1:
		return Message{Cancel: members["cancel"]}, nil
	case members["cancel"] != nil:
		return m, badRequest(`a line that cancels a request must be {"cancel": ID} and no more`)
	}
	return m, err
}

func readOutcome(members map[string]json.RawMessage, fault error, tooLong bool) (json.RawMessage, error) {
	result, failure := members["result"], members["error"]
	if string(failure) == "null" {
		failure = nil
	}
	delete(members, "result")
	delete(members, "error")
	var text string
	switch {
	case tooLong:
		return nil, fmt.Errorf("the client's reply is longer than %d MiB", MaxLine>>20)
	case fault != nil, len(members) > 1, failure != nil && (json.Unmarshal(failure, &text) != nil || result != nil && string(result) != "null"):
		return nil, errors.New(`the client's reply is not {"reply": N, "result": VALUE} or {"reply": N, "error": TEXT}`)
	case failure != nil:
		return nil, errors.New(text)
	}
	return result, nil
}

// SameID reports whether two ids are one, however their JSON is spaced or escaped.
func SameID(a, b json.RawMessage) bool {
	if len(a) > 0 && a[0] == '"' {
		var first, second string
		return json.Unmarshal(a, &first) == nil && len(b) > 0 && b[0] == '"' && json.Unmarshal(b, &second) == nil && first == second
	}
	var first, second bytes.Buffer
	return json.Compact(&first, a) == nil && json.Compact(&second, b) == nil && bytes.Equal(first.Bytes(), second.Bytes())
}

// Tool is one that the client serves.
type Tool struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema,omitempty"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Async        bool            `json:"async"`
	WaitMs       uint32          `json:"waitMs"`
}

// Tools is a list of them, with no name twice.
type Tools []Tool

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Tools) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		return wrongType("a list", text)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	_, _ = decoder.Token()
	seen := map[string]bool{}
	for *t = (Tools{}); decoder.More(); {
		var tool Tool
		switch err := decoder.Decode(&tool); {
		case err != nil:
			return fmt.Errorf("must hold objects with a name, and any of description, inputSchema, outputSchema, async and waitMs (%.200w)", err)
		case seen[tool.Name]:
			return fmt.Errorf("has %.80q twice: leave one out", tool.Name)
		case len(*t) == maxItems:
			return errTooMany
		}
		seen[tool.Name], *t = true, append(*t, tool)
	}
	return nil
}
