package agent

import (
	"bytes"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// replyBytes is the longest reply that a program can give. It has room for the most
// feedback that counts.
const replyBytes = 2 << 20

// A tail keeps the end of a program's output, which is where its reply is.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	if len(t.kept) > 2*replyBytes {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-replyBytes:]...)
	}
	t.kept = append(t.kept, p...)
	return len(p), nil
}

// reply returns all of the output if that is one JSON value, and otherwise its last line.
// Earlier lines do not count, since they may quote what a stranger wrote.
func (t *tail) reply() []byte {
	output := bytes.TrimSpace(t.kept)
	if gjson.ValidBytes(output) {
		return output
	}
	return bytes.TrimSpace(output[bytes.LastIndexByte(output, '\n')+1:])
}

// feedback returns the feedback in the reply, if that is an object with such a key.
func (t *tail) feedback() ([]event.Feedback, error) {
	reply := t.reply()
	if !bytes.HasPrefix(reply, []byte("{")) || gjson.GetBytes(reply, "feedback").Type == gjson.Null {
		return nil, nil
	}
	return eventjson.DecodeFeedback(reply)
}
