package reshape

import bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"

// When a br_if leads to a place that other paths reach too, wazero does not join it to
// the comparison before it: it turns the flags into a number and tests that. It does
// join an if. So such a br_if becomes a br inside an if. Blocks are laid out in order,
// so a forward branch goes in the else, which keeps it out of the straight path.

// label is an open block.
type label struct {
	loop      bool
	hasValues bool  // a branch to it carries some, which an if could not reach
	paths     int   // that lead to it
	branches  []int // the steps of the br_ifs that follow a comparison
}

func (w *rewriter) findBranches(f *bin.Body) {
	open := []label{{hasValues: f.Results > 0, paths: 1}}
	for at := range w.steps {
		switch s := &w.steps[at]; s.Op {
		case bin.Block:
			open = append(open, label{hasValues: s.Raw[1] != bin.EmptyType})
		case bin.Loop, bin.If:
			open = append(open, label{hasValues: s.Raw[1] != bin.EmptyType, loop: s.Op == bin.Loop, paths: 1})
		case bin.Br, bin.BrTable:
			open[len(open)-1-int(s.Index)].paths++
		case bin.BrIf:
			target := &open[len(open)-1-int(s.Index)]
			if target.paths++; at > 0 && isComparison(w.steps[at-1].Op) {
				target.branches = append(target.branches, at)
			}
		case bin.End:
			closed := &open[len(open)-1]
			if at > 0 && fallsThrough(w.steps[at-1].Op) {
				closed.paths++
			}
			w.markBranches(closed)
			open = open[:len(open)-1]
		}
	}
}

func (w *rewriter) markBranches(target *label) {
	if target.hasValues || target.paths < 2 {
		return
	}
	for _, at := range target.branches {
		if target.loop {
			w.steps[at].change = ifTrue
		} else {
			w.steps[at-1].change, w.steps[at].change = inverted, ifFalse
		}
	}
}

func fallsThrough(op bin.Op) bool {
	return op != bin.Br && op != bin.BrTable && op != bin.Return && op != bin.Unreachable
}

// isComparison reports whether op compares integers. One of floats has no inverse.
func isComparison(op bin.Op) bool { return op >= bin.I32Eqz && op <= bin.I64GeU }

// inverses gives the opposite of eq, ne, lt_s, lt_u, gt_s, gt_u, le_s, le_u, ge_s and
// ge_u by its place in that order, which is the same for i32 and i64.
var inverses = [...]bin.Op{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}

func appendInverse(b []byte, op bin.Op) []byte {
	switch {
	case op == bin.I32Eqz:
		return bin.AppendOp(bin.AppendOp(b, bin.I32Const, 0), bin.I32Ne)
	case op == bin.I64Eqz:
		return bin.AppendOp(bin.AppendOp(b, bin.I64Const, 0), bin.I64Ne)
	case op < bin.I64Eqz:
		return bin.AppendOp(b, bin.I32Eq+inverses[op-bin.I32Eq])
	}
	return bin.AppendOp(b, bin.I64Eq+inverses[op-bin.I64Eq])
}

func appendBranch(b []byte, s *step) []byte {
	b = bin.AppendOp(b, bin.If, bin.EmptyType)
	if s.change == ifFalse {
		b = bin.AppendOp(b, bin.Else)
	}
	return bin.AppendOp(bin.AppendOp(b, bin.Br, s.Index+1), bin.End)
}
