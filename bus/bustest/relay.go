package bustest

import (
	"encoding/binary"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"
)

// The messages of loader/loader.h.
const (
	msgFrame        = 'F'
	msgInit         = 'I'
	msgReinitialize = 'R'
	msgShutdown     = 'S'
	msgBlockSend    = 'B'
	msgSignals      = 'G'
	msgAdmitted     = 'A'
	msgRefused      = 'X'
	msgStatus       = 'Z'
	msgReady        = 'Y'
	msgFault        = 'T'
	msgLog          = 'L'
)

const (
	pipeBytes = 64 << 10
	// outputWait bounds the wait for a wrapper's children to let go of its output.
	outputWait = time.Second
	// answerWait is far beyond any limit of the ABI. A loader that passes it is
	// stuck inside its module.
	answerWait = time.Minute
)

// A Status is a failure that a module returns across the ABI.
type Status int32

// The statuses that a call can end with.
const (
	StatusClosed      Status = -2
	StatusPanicked    Status = -3
	StatusTimeout     Status = -4
	StatusBadArgument Status = -5
	StatusUnsupported Status = -7
)

func (s Status) Error() string {
	name := map[Status]string{
		StatusClosed: "closed", StatusPanicked: "panicked", StatusTimeout: "timeout",
		StatusBadArgument: "bad argument", StatusUnsupported: "unsupported",
	}[s]
	return fmt.Sprintf("status %d (%s)", int32(s), name)
}

func onOff(on bool) []byte {
	if on {
		return []byte{1}
	}
	return []byte{0}
}

// write sends a message to the loader, at once unless more are about to follow.
// A loader that has gone is noticed by the relay.
func (p *Process) write(kind byte, data []byte, more bool) {
	p.writing.Lock()
	defer p.writing.Unlock()
	_, _ = p.pipe.Write(binary.LittleEndian.AppendUint32(append(p.pipe.AvailableBuffer(), kind), uint32(len(data))))
	_, _ = p.pipe.Write(data)
	if !more {
		_ = p.pipe.Flush()
	}
}

// ask sends a request, and returns its status, as an error if it is negative.
func (p *Process) ask(kind byte, data []byte) (int, error) {
	p.asking.Lock()
	defer p.asking.Unlock()
	defer time.AfterFunc(answerWait, p.Kill).Stop()
	p.write(kind, data, false)
	select {
	case s := <-p.statuses:
		if s < 0 {
			return 0, s
		}
		return int(s), nil
	case <-p.exited:
		return 0, p.cause
	}
}

// relay acts on the loader's messages until it ends, and returns its refusal if
// it gave one.
func (p *Process) relay(pipe io.Reader) (refusal error) {
	var head [5]byte
	var data []byte
	for {
		if _, err := io.ReadFull(pipe, head[:]); err != nil {
			return refusal
		}
		size := int(binary.LittleEndian.Uint32(head[1:]))
		data = slices.Grow(data[:0], size)[:size]
		if _, err := io.ReadFull(pipe, data); err != nil {
			return refusal
		}
		switch m := p.module.Load(); head[0] {
		case msgFrame:
			if err := m.conn.Send(data); err != nil {
				m.detach(err)
			}
		case msgAdmitted:
			p.admitted <- slices.Clone(data)
		case msgRefused:
			refusal = fmt.Errorf("%w: %s", ErrRefused, data)
		case msgStatus:
			p.statuses <- Status(binary.LittleEndian.Uint32(data))
		case msgReady:
			m.becomeReady()
		case msgFault:
			m.fault()
		case msgLog:
			m.noteLog(slog.LevelError-4*slog.Level(data[0]-1), data[1:])
		}
	}
}
