package show

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

// redraw is how often progress is drawn. Quicker work shows none.
const redraw = 250 * time.Millisecond

// A Console is standard error: messages, and on a terminal one line of progress
// below them. It is safe for concurrent use.
type Console struct {
	out      io.Writer
	terminal bool

	mu       sync.Mutex
	progress *time.Timer // draws the progress line; nil while there is none
	drawn    int         // the width of that line on the screen
	events   atomic.Uint64
}

// NewConsole returns a console that writes to out.
func NewConsole(out io.Writer) *Console { return &Console{out: out, terminal: IsTerminal(out)} }

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Say writes one formatted line.
func (c *Console) Say(format string, args ...any) {
	fmt.Fprintln(c, printable.Line(fmt.Sprintf(format, args...)))
}

// Write writes p in place of the progress line.
func (c *Console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draw("")
	return c.out.Write(p)
}

// Progress shows label and the time that has passed, until the next call or [Console.StopProgress].
func (c *Console) Progress(label string) {
	c.StopProgress()
	if !c.terminal {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	start := time.Now()
	var timer *time.Timer
	timer = time.AfterFunc(redraw, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.progress != timer {
			return
		}
		text := label
		if events := c.events.Load(); events > 0 {
			text += ": " + Count(events, "event")
		}
		c.draw(fmt.Sprintf("%s (%v)", text, time.Since(start).Truncate(time.Second)))
		timer.Reset(redraw)
	})
	c.progress = timer
}

// CountEvents adds n to the count of events in the progress line.
func (c *Console) CountEvents(n int) { c.events.Add(uint64(n)) }

// StopProgress erases the progress line, if there is one.
func (c *Console) StopProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress = nil
	c.events.Store(0)
	c.draw("")
}

// draw replaces the progress line with text. It erases with spaces and not with an
// escape code, which some terminals lack.
func (c *Console) draw(text string) {
	if c.drawn+len(text) > 0 {
		fmt.Fprintf(c.out, "\r%*s\r%s", c.drawn, "", text)
		c.drawn = len(text)
	}
}
