package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// progressBar redraws one line of a terminal, and is silent on anything else.
type progressBar struct {
	to      *os.File
	started time.Time
	drawn   int // the length of what is on the line
}

func newProgressBar(to *os.File) *progressBar { return &progressBar{to: to, started: time.Now()} }

func (b *progressBar) show(done, total int, step string) {
	columns, _, err := term.GetSize(int(b.to.Fd()))
	if err != nil {
		return
	}
	if columns <= 0 {
		columns = 80
	}
	const width = 20
	total = max(total, 1)
	line := []rune(fmt.Sprintf("[%-*s] %3d%% %v %s",
		width, strings.Repeat("=", done*width/total), done*100/total, time.Since(b.started).Round(time.Second), step))
	line = line[:min(len(line), columns-1)]
	fmt.Fprintf(b.to, "\r%-*s", b.drawn, string(line))
	b.drawn = len(line)
}

func (b *progressBar) clear() {
	if b.drawn > 0 {
		fmt.Fprintf(b.to, "\r%*s\r", b.drawn, "")
	}
}
