package engine

// Notice is a fact that somebody can act on. An engine does not know who asked, so
// it never says what to do: the runner adds that, in flags, fields or words for a
// model. A Notice is an error, so that a refusal can wrap one, at its message's end.
type Notice struct {
	// Kind is empty if no setting would help.
	Kind NoticeKind

	// Fact is a clause that names no flag, such as "the wasm engine has no network".
	Fact string

	// Setting is the one concerned, for [Unsupported], or a further one that would help.
	Setting Setting
}

func (n Notice) Error() string { return n.Fact }

// NoticeKind says what would help. Later releases may add values.
type NoticeKind string

// The kinds, each with its cause.
const (
	NeedsProcess  NoticeKind = "process"  // the script tried to start one
	NeedsNetwork  NoticeKind = "network"  // it tried to reach a host
	NeedsHost     NoticeKind = "host"     // it tried one that is not among those allowed
	NeedsSocket   NoticeKind = "socket"   // it wanted more than HTTP
	NeedsCompiled NoticeKind = "compiled" // it imported machine code
	NeedsPackage  NoticeKind = "package"  // it imported a Python package that it cannot see
	NeedsPack     NoticeKind = "pack"     // it imported one of the [Pack] that Setting names, which has to be installed
	NeedsNode     NoticeKind = "node"     // it used what plain JavaScript lacks
	NeedsWrite    NoticeKind = "write"    // it wrote to a read-only path
	NeedsRead     NoticeKind = "read"     // it named a path outside the grants
	WrongFolder   NoticeKind = "folder"   // it took a relative path to be in the project

	Unsupported    NoticeKind = "unsupported" // the request has a setting that the engine cannot honour
	Conflict       NoticeKind = "conflict"    // it has one that cannot go with the rest
	NoSandbox      NoticeKind = "sandbox"     // no wrapper confines fully
	NoPython       NoticeKind = "no-python"   // the host's Python is missing or broken
	NoNode         NoticeKind = "no-node"     // the host's Node is
	OverBudget     NoticeKind = "budget"      // the runner's memory budget is too small
	HeldBySessions NoticeKind = "sessions"    // idle sessions hold what the script needs
	TooWide        NoticeKind = "wide"        // the request asks for more than its server grants
)

// Note adds notices to r, and their facts to its warnings.
func (r *Result) Note(notices ...Notice) {
	for _, n := range notices {
		r.Warnings = append(r.Warnings, n.Fact)
		if n.Kind != "" {
			r.Notices = append(r.Notices, n)
		}
	}
}
