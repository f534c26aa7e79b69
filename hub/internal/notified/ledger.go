// Package notified remembers which notices a policy has told, so that each is told once.
package notified

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/linefile"
)

// A Mark says that a topic, such as an event or a run, was told in some state.
// It is stored as a line of two 16-digit hexadecimal numbers.
type Mark struct{ Topic, State uint64 }

// A Ledger is a file of marks, which it has to itself until it is closed.
type Ledger struct {
	file   *linefile.Writer
	topics map[uint64]history
}

type history struct {
	state uint64 // the latest told
	times int
}

// Open waits for other users of the file, and loads it. A damaged line is
// passed over, so its topic is told once more.
func Open(ctx context.Context, path string) (*Ledger, error) {
	file, err := linefile.Open(ctx, path, func(line []byte) bool { _, ok := parse(line); return ok })
	if err != nil {
		return nil, err
	}
	l := &Ledger{file: file, topics: map[uint64]history{}}
	err = linefile.Read(ctx, path, func(line linefile.Line) {
		if m, ok := parse(line.Text); ok {
			l.remember(m)
		}
	})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

func parse(line []byte) (Mark, bool) {
	left, right, _ := strings.Cut(string(line), " ")
	topic, topicErr := strconv.ParseUint(left, 16, 64)
	state, stateErr := strconv.ParseUint(right, 16, 64)
	return Mark{topic, state}, topicErr == nil && stateErr == nil && len(right) == 16
}

func (l *Ledger) remember(m Mark) {
	l.topics[m.Topic] = history{m.State, l.topics[m.Topic].times + 1}
}

// Has reports whether m is the last that was told of its topic.
func (l *Ledger) Has(m Mark) bool {
	h := l.topics[m.Topic]
	return h.times > 0 && h.state == m.State
}

// Edition returns how many times m's topic was told before m. The answer is the same
// before and after m is recorded, so a notice's id may depend on it.
func (l *Ledger) Edition(m Mark) int {
	if l.Has(m) {
		return l.topics[m.Topic].times - 1
	}
	return l.topics[m.Topic].times
}

// Record writes m, unless it is told already.
func (l *Ledger) Record(m Mark) error {
	if l.Has(m) {
		return nil
	}
	l.remember(m)
	if err := l.file.Append(fmt.Appendf(nil, "%016x %016x", m.Topic, m.State)); err != nil {
		return err
	}
	return l.file.Flush()
}

// Close makes the marks durable.
func (l *Ledger) Close() error { return l.file.Close() }
