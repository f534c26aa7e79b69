package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
)

// maxBadLines is how many bad lines of a finite input are reported one by one.
const maxBadLines = 50

// badLines reports the lines that give no event, and fails the command at its end.
type badLines struct {
	console *show.Console
	endless bool // The input is a stream, so every bad line is reported.
	count   int
	first   error
}

func (b *badLines) add(err error) {
	b.first = cmp.Or(b.first, err)
	b.count++
	if b.endless || b.count <= maxBadLines {
		b.console.Say("%v", err)
	}
}

// err sums up the bad lines, given how many events were read from the good ones.
// It repeats the first of several, which may have scrolled away.
func (b *badLines) err(events int) error {
	var invalid *jsonobject.Error
	switch {
	case b.count == 0:
		return nil
	case events == 0 && errors.As(b.first, &invalid) && invalid.Why == jsonobject.WhyMissing:
		return fmt.Errorf("no event, and %s; for a platform's payloads, give --from FORMAT", show.Count(b.count, "bad line"))
	case b.count == 1:
		return errors.New("1 bad line left out")
	}
	return fmt.Errorf("%s left out, the first at %w", show.Count(b.count, "bad line"), b.first)
}
