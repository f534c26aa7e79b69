package source

import (
	"bytes"
	"io"
)

// A lineCounter counts line ends, and turns CR and CRLF into LF.
type lineCounter struct {
	in      io.Reader
	ended   int64
	afterCR bool
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	if c.afterCR || bytes.IndexByte(p[:n], '\r') >= 0 {
		read := p[:n]
		n = 0
		for _, b := range read {
			skip := c.afterCR && b == '\n'
			if c.afterCR = b == '\r'; c.afterCR {
				b = '\n'
			}
			if !skip {
				p[n] = b
				n++
			}
		}
	}
	c.ended += int64(bytes.Count(p[:n], []byte("\n")))
	return n, err
}
