package openhuman

import (
	"context"
	"fmt"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The host's queues cannot be browsed, so a message is received, committed and then
// acknowledged. Purge is never used, since it also erases upstream's dedupe memory.

// leaseMS is how long a message stays out of reach after a crash.
const leaseMS = 30_000

// A message is a delivery from one of the host's queues, or a dead letter in it.
type message struct {
	Payload string `json:"payload_json"`
	Attempt uint32 `json:"attempt"`
	Receipt struct {
		ID    string `json:"id"`
		Token string `json:"token"`
	} `json:"receipt"` // of a delivery
	ID     string `json:"id"`     // of a dead letter
	Reason string `json:"reason"` // of a dead letter
}

// A depth counts the messages of a queue by their state.
type depth struct {
	Ready   uint64 `json:"ready"`
	Delayed uint64 `json:"delayed"`
	Leased  uint64 `json:"leased"`
	Dead    uint64 `json:"dead"`
}

// lanes lists the queues of the lanes, the most urgent first.
func (m *migration) lanes() []string {
	l := m.config.Lanes
	return []string{l.Interactive.Queue, l.Actionable.Queue, l.Background.Queue, l.Digest.Queue}
}

func (m *migration) queues() []string {
	return append(m.lanes(), m.config.Ingress.Queue, m.config.DeadLetter.Queue)
}

func (m *migration) callQueue(ctx context.Context, queue, member string, request object, reply any) error {
	request["queue"] = queue
	return unlessAbsent(m.store.Call(ctx, "Queues", member, request, reply))
}

func (m *migration) importLanes(ctx context.Context) error {
	for _, queue := range m.lanes() {
		if err := m.drain(ctx, queue); err != nil {
			return err
		}
	}
	return nil
}

func (m *migration) importIngress(ctx context.Context) error {
	return m.drain(ctx, m.config.Ingress.Queue)
}

// drain imports the messages of a queue that can be received now.
func (m *migration) drain(ctx context.Context, queue string) error {
	for {
		var messages []message
		err := m.callQueue(ctx, queue, "Receive", object{"max": commitItems, "visibility_ms": leaseMS, "consumer": "takeover"}, &messages)
		if err != nil || len(messages) == 0 {
			return err
		}
		records := make([]record, len(messages))
		for i, msg := range messages {
			r, err := m.decode(ctx, queue, msg.Receipt.ID, msg.Payload, nil)
			if err != nil {
				return err
			}
			r.remove = func(ctx context.Context) error {
				return m.callQueue(ctx, queue, "Ack", object{"receipt": msg.Receipt}, new(bool))
			}
			r.setAside = func(ctx context.Context) error {
				retry := object{"kind": "dead_letter", "reason": "unreadable message"}
				return m.callQueue(ctx, queue, "Nack", object{"receipt": msg.Receipt, "retry": retry}, new(bool))
			}
			records[i] = r
		}
		if err := m.commit(ctx, records); err != nil {
			return err
		}
	}
}

// importDeadLetters imports the dead queue, and the messages that died within any queue.
func (m *migration) importDeadLetters(ctx context.Context) error {
	if err := m.drain(ctx, m.config.DeadLetter.Queue); err != nil {
		return err
	}
	for _, queue := range m.queues() {
		for more := true; more; {
			var err error
			if more, err = m.importDeadWithin(ctx, queue); err != nil {
				return err
			}
		}
	}
	return nil
}

// importDeadWithin imports one page of a queue's dead letters, and reports whether
// it removed any. A dead letter has no receipt, so it is redriven and then drained.
// By then the pipeline knows its events, as dead, and skips them.
func (m *migration) importDeadWithin(ctx context.Context, queue string) (removed bool, err error) {
	var letters []message
	if err := m.callQueue(ctx, queue, "DeadLetters", object{"limit": pageItems}, &letters); err != nil {
		return false, err
	}
	var records []record
	for _, letter := range letters {
		if m.unreadable[letter.ID] {
			continue
		}
		r, err := m.decode(ctx, queue, letter.ID, letter.Payload, deadItem(letter.Reason, letter.Attempt))
		if err != nil {
			return false, err
		}
		r.remove = func(ctx context.Context) error {
			var redriven bool
			err := m.callQueue(ctx, queue, "Redrive", object{"id": letter.ID}, &redriven)
			removed = removed || redriven
			return err
		}
		records = append(records, r)
	}
	if err := m.commit(ctx, records); err != nil || !removed {
		return false, err
	}
	return true, m.drain(ctx, queue)
}

func deadItem(reason string, attempt uint32) *event.DeadItem {
	return &event.DeadItem{Reason: fmt.Sprintf("%.1000s", reason), Attempt: attempt}
}

// decode returns the record of a message. It has no contents if the message is
// superseded, or is a dead letter that upstream has redriven already.
func (m *migration) decode(ctx context.Context, queue, id, payload string, dead *event.DeadItem) (record, error) {
	r := record{id: id}
	var b batch
	if queue == m.config.DeadLetter.Queue {
		if redriven, err := m.wasRedriven(ctx, id); err != nil || redriven {
			return r, err
		}
		var p parked
		r.malformed = json.Unmarshal([]byte(payload), &p) != nil
		b, dead = p.Payload, deadItem(p.Reason, p.Attempt)
	} else {
		r.malformed = json.Unmarshal([]byte(payload), &b) != nil
	}
	r.malformed = r.malformed || b.Event == nil && len(b.Events) == 0
	if !r.malformed && !m.superseded[b.TurnID] {
		r.contents = b.contents(event.PlaceLane, dead)
	}
	return r, nil
}

// wasRedriven looks for upstream's marker of a parked message. It is not known
// whether upstream escapes the marker's id as it does other keys, so both spellings count.
func (m *migration) wasRedriven(ctx context.Context, id string) (bool, error) {
	for _, key := range []string{documentKey(id), id} {
		if doc, err := m.get(ctx, redrivenCollection, key); err != nil || doc != nil {
			return doc != nil, err
		}
	}
	return false, nil
}

// checkQueuesAreEmpty returns [errOutOfReach] if a queue has more than the dead
// letters that cannot be read.
func (m *migration) checkQueuesAreEmpty(ctx context.Context) error {
	var dead uint64
	for _, queue := range m.queues() {
		var d depth
		if err := m.callQueue(ctx, queue, "Stats", object{}, &d); err != nil {
			return err
		}
		dead += d.Dead
		if d.Ready+d.Delayed+d.Leased > 0 || dead > uint64(len(m.unreadable)) {
			return errOutOfReach
		}
	}
	return nil
}
