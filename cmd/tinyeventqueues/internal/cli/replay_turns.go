package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/agent"
	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// toStdout is the name by which --turns means standard output.
const toStdout = "-"

// A turnFile takes the turns of a replay as JSON Lines.
type turnFile struct {
	out  *bufio.Writer
	file *os.File // nil for standard output
}

func (r *replayer) checkTurnsUsage() error {
	switch {
	case r.turns == "":
	case len(r.against) > 0:
		return usagef("--turns writes the turns of one configuration, so it cannot go with --against")
	case r.turns == toStdout && r.json:
		return usagef("--turns - and --json would both write to standard output; give --turns a FILE")
	case r.html != "" && filepath.Clean(r.turns) == filepath.Clean(r.html):
		return usagef("--turns and --html both name %s", r.turns)
	case r.turns != toStdout && holdsOtherThanTurns(r.turns):
		return usagef("--turns would overwrite %s, which does not hold turns; name a new file", r.turns)
	}
	return nil
}

// holdsOtherThanTurns reports whether path is a file that --turns must not overwrite. A user
// who types "replay --turns events.jsonl more.jsonl" must not lose events.jsonl.
func holdsOtherThanTurns(path string) bool {
	const turnStart = `{"turn_id":`
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	start := make([]byte, len(turnStart))
	_, err = io.ReadFull(file, start)
	return err != nil || string(start) != turnStart
}

func (r *replayer) createTurnFile() (*turnFile, error) {
	if r.turns == toStdout {
		return &turnFile{out: bufio.NewWriter(r.stdout)}, nil
	}
	// Turns hold message text, so the file is private like the store.
	file, err := os.OpenFile(r.turns, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	return &turnFile{out: bufio.NewWriter(file), file: file}, nil
}

// write adds a turn as the host would get it, less the credentials with which it
// would answer, since nobody answers a replay.
func (f *turnFile) write(turn event.Turn) error {
	for _, events := range [][]event.Event{turn.Events, turn.Context} {
		for i := range events {
			events[i].Text, events[i].Raw = redact.Message(events[i].Text, events[i].Raw)
		}
	}
	_, err := f.out.Write(agent.Line(&turn))
	return err
}

func (f *turnFile) close() error {
	if f.file == nil {
		return f.out.Flush()
	}
	return errors.Join(f.out.Flush(), f.file.Close())
}
