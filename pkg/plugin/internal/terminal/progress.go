package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const (
	barWidth     = 24
	redrawPeriod = 80 * time.Millisecond
	eraseLine    = "\r\x1b[K"
)

// Progress is a bar on one line. It prints nothing unless it is on a terminal, and isn't safe for concurrent use.
type Progress struct {
	terminal *os.File
	title    string
	drawnAt  time.Time
}

// NewProgress makes one.
func NewProgress(w io.Writer) *Progress {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &Progress{terminal: file}
	}
	return &Progress{}
}

// Show draws the bar, or only the title where the total is 0.
func (p *Progress) Show(title string, done, total int) {
	if p.terminal == nil || title == p.title && done < total && time.Since(p.drawnAt) < redrawPeriod {
		return
	}
	p.title = title
	p.drawnAt = time.Now()
	line := fmt.Sprintf("%.36s", Inert(title)) // A line that wraps couldn't be erased.
	if total > 0 {
		filled := barWidth * min(done, total) / total
		line += fmt.Sprintf(" [%s%s] %d/%d", strings.Repeat("#", filled), strings.Repeat(" ", barWidth-filled), done, total)
	}
	fmt.Fprint(p.terminal, eraseLine, line)
}

// Clear takes the bar off, before other output.
func (p *Progress) Clear() {
	if p.terminal != nil {
		fmt.Fprint(p.terminal, eraseLine)
	}
}
