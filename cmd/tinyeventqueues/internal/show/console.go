package show

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"golang.org/x/term"
)

// redraw is how often progress is drawn. Quicker work shows none.
const redraw = 250 * time.Millisecond

// A Console is standard error: messages, and on a terminal one line of progress
// below them. It is safe for concurrent use.
type Console struct {
	out      io.Writer
	terminal bool

	mu    sync.Mutex
	drawn int // the width of the progress line on the screen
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

// Progress shows label until stop is called, with the time that has passed, and
// with the count of events once that is above zero.
func (c *Console) Progress(label string) (events *atomic.Uint64, stop func()) {
	events = new(atomic.Uint64)
	if !c.terminal {
		return events, func() {}
	}
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		start, tick := time.Now(), time.Tick(redraw)
		for {
			text := ""
			select {
			case <-stopped:
			case <-tick:
				text = label
				if events.Load() > 0 {
					text += ": " + Count(events.Load(), "event")
				}
				text += fmt.Sprintf(" (%v)", time.Since(start).Truncate(time.Second))
			}
			c.mu.Lock()
			c.draw(text)
			c.mu.Unlock()
			if text == "" {
				return
			}
		}
	})
	return events, sync.OnceFunc(func() {
		close(stopped)
		drawing.Wait()
	})
}

// draw replaces the progress line with text. It erases with spaces and not with an
// escape code, which some terminals lack.
func (c *Console) draw(text string) {
	if c.drawn+len(text) > 0 {
		fmt.Fprintf(c.out, "\r%*s\r%s", c.drawn, "", text)
		c.drawn = len(text)
	}
}
