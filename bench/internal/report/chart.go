package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
)

// The chart's measurements, in pixels.
const (
	margin      = 20
	columnWidth = 420
	labelWidth  = 148
	barWidth    = 176
	rowHeight   = 21
)

// The chart brings its own background, so it can be read on any page.
const chartStyle = `<style>
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.card { fill: #ffffff; stroke: #d1d9e0 } .title, .ours text { font-weight: 600 } .title { font-size: 15px }
.note { fill: #59636e; font-size: 12px } .bar { fill: #a6b0bb } .ours .bar { fill: #0969da }
@media (prefers-color-scheme: dark) {
text { fill: #f0f6fc } .card { fill: #0d1117; stroke: #3d444d }
.note { fill: #9198a1 } .bar { fill: #596470 } .ours .bar { fill: #4493f8 }
}
</style>
`

// panel is a set of bars, shortest first.
type panel struct {
	title, note string
	logarithmic bool
	bars        []bar
}

type bar struct {
	engine, text string
	value        float64
}

// WriteChart draws the warm runs and the kernels as SVG.
func (r *Result) WriteChart(w io.Writer) error {
	var body strings.Builder
	y, columns := margin, 0
	for _, row := range [][]panel{{r.warmPanel(python), r.warmPanel(js)}, {r.kernelPanel(python), r.kernelPanel(js)}} {
		row = slices.DeleteFunc(row, func(p panel) bool { return len(p.bars) == 0 })
		top := y
		for i, p := range row {
			y = max(y, p.draw(&body, margin+i*columnWidth, top))
		}
		columns = max(columns, len(row))
	}
	if columns == 0 {
		return errors.New("the chart needs a result with the measure warm or kernels")
	}
	width, height := 2*margin+2*columnWidth, y+margin
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>ijfw-wasm beside its alternatives: the time of a one-line script, and of CPU-bound kernels</title>
%[3]s<rect class="card" x="0.5" y="0.5" width="%[4]d" height="%[5]d" rx="8"/>
%[6]s<text class="note" x="%[7]d" y="%[8]d">Shorter is better. Medians of one run of ijfw-wasm bench on %[9]s.</text>
</svg>
`, width, height, chartStyle, width-1, height-1, body.String(), margin, y+4, escape(r.Machine.String()))
	return err
}

// charted leaves out the variants of the wasm engine, so that the chart shows the default build as it comes.
func charted(engine string) bool { return !strings.HasPrefix(engine, subject.Wasm+"-") }

func (r *Result) warmPanel(language string) panel {
	p := panel{title: title(language) + ": run one line", note: "A fresh interpreter for each run; logarithmic scale", logarithmic: true}
	for _, s := range r.Series {
		if s.Measure == Warm && s.Language == language && s.Median > 0 && charted(s.Engine) {
			p.bars = append(p.bars, bar{s.Engine, quantity(s.Median, s.Unit), s.Median})
		}
	}
	return p
}

func (r *Result) kernelPanel(language string) panel {
	base, name := native(language), "native CPython 3.13"
	if language == js {
		name = "native QuickJS"
	}
	if _, n, _ := r.meanRatio(Kernels, language, base, base); n == 0 {
		base, name = subject.Wasm, "ijfw-wasm"
	}
	p := panel{title: title(language) + ": compute", note: "Time over " + name + "; geometric mean of the kernels"}
	for _, e := range r.Engines {
		if mean, n, of := r.meanRatio(Kernels, language, e.Name, base); e.Language == language && n > 0 && charted(e.Name) {
			p.bars = append(p.bars, bar{e.Name, times(mean) + share(n, of), mean})
		}
	}
	return p
}

// draw returns where the next panel may start.
func (p panel) draw(svg *strings.Builder, x, y int) int {
	fmt.Fprintf(svg, `<text class="title" x="%d" y="%d">%s</text>`+"\n", x, y+12, p.title)
	fmt.Fprintf(svg, `<text class="note" x="%d" y="%d">%s</text>`+"\n", x, y+30, p.note)
	slices.SortStableFunc(p.bars, func(a, b bar) int { return cmp.Compare(a.value, b.value) })
	least, most := p.bars[0].value, p.bars[len(p.bars)-1].value
	y += 42
	for _, b := range p.bars {
		length := b.value / most
		if p.logarithmic {
			origin := least / 2
			length = math.Log(b.value/origin) / math.Log(most/origin)
		}
		width, class := max(1, int(length*barWidth)), "peer"
		if b.engine == subject.Wasm {
			class = "ours"
		}
		fmt.Fprintf(svg, `<g class="%s"><text x="%d" y="%d">%s</text><rect class="bar" x="%d" y="%d" width="%d" height="14" rx="2"/><text x="%d" y="%[3]d">%[9]s</text></g>`+"\n",
			class, x, y+12, escape(chartLabel(b.engine)), x+labelWidth, y, width, x+labelWidth+width+6, b.text)
		y += rowHeight
	}
	return y + margin
}

func chartLabel(engine string) string {
	return cmp.Or(map[string]string{
		subject.Wasm: "ijfw-wasm", subject.Native: "ijfw-wasm, native", subject.Goja: "ijfw-wasm, goja",
		subject.Python: "python3, no sandbox", subject.Node: "node, no sandbox", subject.Bwrap: "under bwrap",
		subject.CPython: "CPython, no sandbox", subject.QuickJS: "QuickJS, no sandbox",
		subject.Wazero: "plain wazero", subject.Pyodide: "Pyodide", subject.Monty: "Monty",
	}[engine], engine)
}

func escape(text string) string { return strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(text) }
