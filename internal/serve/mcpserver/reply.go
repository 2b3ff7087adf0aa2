package mcpserver

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/internal/wire"
	"github.com/ijfw/ijfw-wasm/policy"
)

// A script has a say in the text and number of warnings.
const (
	maxWarnings    = 32
	maxWarningSize = 1024
)

// reply is the structured content of a tool's result, and its output schema.
// Clients give a model either this or the text, so each tells the whole story.
type reply struct {
	OK           bool            `json:"ok" jsonschema:"the code ran and exited with 0"`
	Error        string          `json:"error,omitempty" jsonschema:"why the code was not run, or what stopped it"`
	Code         ijfw.Code       `json:"code,omitempty" jsonschema:"set if the code was not run"`
	Reason       ijfw.Reason     `json:"reason,omitempty" jsonschema:"exited, or what stopped the code: timeout, memory and so on"`
	ExitCode     *int            `json:"exitCode,omitempty"`
	Stdout       string          `json:"stdout"`
	Stderr       string          `json:"stderr"`
	Value        string          `json:"value,omitempty" jsonschema:"the last expression of a call in a session"`
	OmittedBytes int             `json:"omittedBytes,omitempty" jsonschema:"how much was cut from the middle of stdout, stderr and value"`
	LogPath      string          `json:"logPath,omitempty" jsonschema:"a file on the host with all the output; scripts cannot read it"`
	Session      string          `json:"session,omitempty"`
	NewSession   bool            `json:"newSession,omitempty" jsonschema:"the session started empty with this call"`
	RolledBack   bool            `json:"rolledBack,omitempty" jsonschema:"the session's variables are as before this call; files are not restored"`
	Images       []string        `json:"images,omitempty" jsonschema:"the names of the attached files, in order"`
	Result       any             `json:"result,omitempty" jsonschema:"the last expression, if returnValue was set and it is not too long"`
	Exception    *ijfw.Exception `json:"exception,omitempty" jsonschema:"the uncaught error that ended the code"`
	Files        []madeFile      `json:"files,omitempty" jsonschema:"what the code made or changed in its scratch folder"`
	MoreFiles    int             `json:"moreFiles,omitempty" jsonschema:"how many more there are"`
	FilesDir     string          `json:"filesDir,omitempty" jsonschema:"a folder on the host that keeps them; scripts cannot read it"`
	Warnings     []string        `json:"warnings,omitempty"`
	Engine       ijfw.Engine     `json:"engine,omitempty"`
	DurationMs   int64           `json:"durationMs"`
	patchReply
}

// refusal is the result of a call that did not run.
func refusal(c *call, err error) *mcp.CallToolResult {
	r := reply{Code: wire.ErrorOf(err, ijfw.ErrStartFailed).Code, Warnings: limitWarnings(c.warnings)}
	r.Error, _ = shorten(err.Error(), 4*maxWarningSize)
	return r.result(nil)
}

// report is the result of a call that ran.
func (s *server) report(c *call) *mcp.CallToolResult {
	res := &c.CallResult
	r := reply{
		OK:         res.OK(),
		Error:      s.explainStop(c),
		Reason:     res.Reason,
		LogPath:    res.LogPath,
		Session:    string(c.Session),
		NewSession: c.NewSession,
		RolledBack: res.RolledBack,
		Engine:     res.Engine,
		DurationMs: res.Duration.Milliseconds(),
	}
	if res.ExitCode != engine.Stopped {
		r.ExitCode = &res.ExitCode
	}
	if e := res.Exception; e != nil { // whose traceback is in stderr too
		r.Exception = &ijfw.Exception{Type: e.Type}
		r.Exception.Message, _ = shorten(e.Message, maxWarningSize)
		r.Exception.Traceback, _ = shorten(e.Traceback, maxWarningSize)
	}
	if len(res.Returned) > s.MaxText {
		c.warnings = append(c.warnings, fmt.Sprintf("the result has %s of JSON, and a reply holds %s: return less, or write it to a file",
			size.Format(int64(len(res.Returned))), size.Format(int64(s.MaxText))))
	} else if res.Returned != nil {
		r.Result = res.Returned
	}
	r.Files, r.MoreFiles, r.FilesDir = c.files, c.made-len(c.files), c.Kept
	for i, file := range r.Files {
		if why := c.NotKept[file.Name]; why != nil {
			r.Files[i].NotKept = why.Error()
		}
	}
	r.patchReply = s.reportPatch(c)
	if res.Sandbox.Degraded {
		c.warnings = append(c.warnings, "the script's files, network or processes were not fully confined")
	}
	if res.Truncated && len(res.Value) > policy.MiB-utf8.UTFMax {
		c.warnings = append(c.warnings, "the value was cut at 1MiB, so its end is not shown: print it to see that")
	}
	r.Warnings = limitWarnings(slices.Concat(c.warnings, c.images.warnings, res.Warnings))

	var omitted [3]int
	room := share(s.MaxText, c.stdout.size(), c.stderr.size(), len(res.Value))
	r.Stdout, omitted[0] = c.stdout.excerpt(room[0])
	r.Stderr, omitted[1] = c.stderr.excerpt(room[1])
	r.Value, omitted[2] = shorten(res.Value, room[2])
	r.OmittedBytes = omitted[0] + omitted[1] + omitted[2]
	return r.result(c.images.images)
}

func (s *server) explainStop(c *call) string {
	switch p := &s.Policy; c.Reason {
	case ijfw.ReasonExited:
		return ""
	case ijfw.ReasonTimeout:
		return "stopped at the time limit of " + size.Time(c.timeout)
	case ijfw.ReasonFuel:
		return fmt.Sprintf("stopped at the work limit of %d units of fuel", p.Fuel)
	case ijfw.ReasonMemory:
		return "failed at the memory limit of " + size.Format(p.Memory)
	case ijfw.ReasonDisk:
		return "failed at the disk limit of " + size.Format(p.Disk)
	case ijfw.ReasonOutput:
		return "stopped at the output limit of " + size.Format(p.MaxOutput)
	case ijfw.ReasonSignaled:
		return "ended by " + c.Signal
	case ijfw.ReasonCrashed:
		return "the interpreter crashed"
	default:
		return fmt.Sprintf("stopped: %s", c.Reason)
	}
}

func limitWarnings(all []string) (warnings []string) {
	for i, warning := range all {
		if i == maxWarnings {
			return append(warnings, fmt.Sprintf("%d more warnings were left out", len(all)-i))
		}
		warning, _ = shorten(warning, maxWarningSize)
		warnings = append(warnings, warning)
	}
	return warnings
}

func (r reply) result(images []image) *mcp.CallToolResult {
	var attached []mcp.Content
	for _, image := range images {
		r.Images = append(r.Images, image.name)
		attached = append(attached, image.content())
	}
	return &mcp.CallToolResult{
		IsError:           !r.OK,
		StructuredContent: r,
		Content:           append([]mcp.Content{&mcp.TextContent{Text: r.text()}}, attached...),
	}
}

// content has SVG as a text resource, because many clients and models refuse it
// as an image.
func (i image) content() mcp.Content {
	if i.kind == pngKind {
		return &mcp.ImageContent{MIMEType: i.kind.mimeType, Data: i.data}
	}
	uri := url.URL{Scheme: "scratch", Path: "/" + i.name}
	return &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: uri.String(), MIMEType: i.kind.mimeType, Text: string(i.data)}}
}

// text is stdout as it is, then whatever else there is to say, under labels.
func (r reply) text() string {
	var b strings.Builder
	note := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&b, "["+format+"]\n", args...)
		}
	}
	note(r.NewSession, "new session %q", r.Session)
	b.WriteString(asLines(r.Stdout))
	note(r.Stderr != "", "stderr")
	b.WriteString(asLines(r.Stderr))
	if r.Result != nil {
		fmt.Fprintf(&b, "[result]\n%s\n", r.Result)
	} else if r.Value != "" {
		b.WriteString("[value]\n" + asLines(r.Value))
	}
	b.WriteString(r.patchReply.text())
	silent := r.OK && len(r.Changes) == 0 && r.Stdout+r.Stderr+r.Value == "" && r.Result == nil && len(r.Files) == 0
	note(silent && r.Session != "", "no output")
	note(silent && r.Session == "", "no output: print what you want to see")

	note(r.Code != "", "not run, %s: %s", r.Code, r.Error)
	note(r.Code == "" && r.Error != "", "%s", r.Error)
	if r.Reason == ijfw.ReasonExited && r.ExitCode != nil {
		note(!r.OK, "exit code %d", *r.ExitCode)
	}
	note(r.RolledBack, "rolled back: the session's variables are as before this call; files are not restored")
	note(r.OmittedBytes > 0 && r.LogPath != "", "all that was printed is on the host in %s", r.LogPath)
	var made []string
	for _, file := range r.Files {
		if made = append(made, file.String()); file.Text != nil && *file.Text != "" {
			note(true, "file %q", file.Name)
			b.WriteString(asLines(*file.Text))
		}
	}
	if r.MoreFiles > 0 {
		made = append(made, fmt.Sprintf("and %d more", r.MoreFiles))
	}
	note(len(made) > 0, "files made: %s", strings.Join(made, ", "))
	note(r.FilesDir != "", "they are kept on the host in %s", r.FilesDir)
	note(len(r.Images) > 0, "attached: %s", strings.Join(r.Images, ", "))
	for _, warning := range r.Warnings {
		note(true, "warning: %s", warning)
	}
	return strings.TrimSuffix(b.String(), "\n")
}
