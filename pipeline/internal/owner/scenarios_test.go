package owner_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// These reported failures are too large or too concurrent for a timeline.

func TestOneEventFromThreeCallersIsAcceptedOnce(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		r.equal(r.race(mention("m1"), r.instance, r.instance, r.instance), []event.Disposition{event.Accepted, event.Duplicate, event.Duplicate})
		wait(time.Minute)
		r.sawTurns("m1")
	})
}

// race ingests one event through each instance at once, and sorts the results.
func (r *rig) race(e event.Event, instances ...*instance) []event.Disposition {
	got := make([]event.Disposition, len(instances))
	var callers sync.WaitGroup
	for n, i := range instances {
		callers.Go(func() {
			if results, err := r.offer(i, e); err != nil {
				r.Error(err)
			} else {
				got[n] = results[0].Disposition
			}
		})
	}
	callers.Wait()
	slices.Sort(got)
	return got
}

// padded returns e with a raw payload that brings its JSON to a size.
func padded(size int, e event.Event) event.Event {
	e.Raw = json.RawMessage(`""`)
	e.Raw = json.RawMessage(`"` + strings.Repeat("x", size-jsonSize(e)) + `"`)
	return e
}

func jsonSize(v any) int {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return len(data)
}

// fitsAFrame checks a turn of padded events, without encoding their padding.
func (r *rig) fitsAFrame(turn event.Turn) {
	r.Helper()
	padding := 0
	for _, events := range []*[]event.Event{&turn.Events, &turn.Context} {
		*events = slices.Clone(*events)
		for i := range *events {
			e := &(*events)[i]
			padding, e.Raw = padding+len(e.Raw)-1, json.RawMessage("0")
		}
	}
	if size := jsonSize(turn) + padding; size > 8<<20 {
		r.Errorf("a turn has %d bytes", size)
	}
}

func TestADigestOfLargeEventsIsCutToFitFrames(t *testing.T) {
	simulate(t, func(r *rig) {
		r.set("salience.thresholds.background", "30")
		r.set("gate.rate_limits", "{}")
		r.answerWith(r.taking(5 * time.Second))
		r.start()
		events := series("t", 200, func(id string) event.Event { return padded(190<<10, trigger(id)) })
		r.ingest(events...)
		wait(3 * time.Second)
		r.ingest(mention("m1"))
		wait(2 * time.Second)
		r.equal(ids(r.seen()[1].Events), []string{"m1"})

		wait(time.Minute)
		var digested []string
		for _, turn := range r.seen() {
			if r.fitsAFrame(turn); turn.Lane == event.LaneDigest {
				digested = append(digested, ids(turn.Events)...)
			}
		}
		r.equal(digested, ids(events))
		r.equal(r.stats().Outcomes, event.OutcomeCounts{Delivered: 1, Digest: 200})
	})
}

func TestAThousandNewAlarmsCannotFloodTheAgent(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		r.ingest(series("noise", 30, func(id string) event.Event { return saying("heartbeat", trigger(id)) })...)
		words := strings.Fields("payment export login backup upload search invoice signup refund import")
		for i := range 1000 {
			r.ingest(saying(fmt.Sprintf("%s of %s before %s failed", words[i%10], words[i/10%10], words[i/100]), trigger(fmt.Sprint("a", i))))
		}
		wait(time.Minute)
		turns, alarms := 0, 0
		for _, turn := range r.seen() {
			if turn.Lane != event.LaneDigest {
				turns, alarms = turns+1, alarms+len(turn.Events)
			}
		}
		// Those of the reserve get a turn each, and those of the flood's bound share turns. These
		// are all of different kinds, and a summary has room for about ninety.
		reserve, flood := int(r.config.Attention.Reserve.Capacity), int(r.config.Attention.Flood.Capacity)
		r.equal([]int{turns, alarms}, []int{reserve + 6, reserve + flood})
	})
}

func TestEmailsThatShareTheirJSONKeysAreNoRepeats(t *testing.T) {
	subjects := []string{
		"Lunch on Friday?", "Your parcel is on its way", "Minutes of the board meeting", "Rent reminder", "Photos from the hike",
		"Contract draft attached", "Welcome to the chess club", "Dentist appointment moved", "Can you review my essay", "Flight itinerary",
		"Library books are overdue", "Quarterly tax estimate", "Grandma's soup recipe", "Job offer", "Concert tickets inside",
		"Roof repair quote", "School closed tomorrow", "Wedding invitation", "Insurance renewal", "Lost cat in the neighbourhood",
	}
	simulate(t, func(r *rig) {
		r.start()
		for i, subject := range subjects {
			e := trigger(fmt.Sprint("mail", i))
			e.Source = "composio:gmail"
			e.Text = fmt.Sprintf(`GMAIL_NEW_GMAIL_MESSAGE {"attachment_list":[],"id":"19a%05x","label_ids":["UNREAD","CATEGORY_PERSONAL","INBOX"],`+
				`"message_timestamp":"2026-05-%02dT08:15:00Z","subject":%q,"to":"ana@example.org","payload":{"body":{"size":%d},"filename":"",`+
				`"headers":[{"name":"Delivered-To","value":"ana@example.org"},{"name":"MIME-Version","val`, i*7919, i+1, subject, 900+i)
			r.ingest(e)
			wait(time.Minute)
			if o := r.explain(e).Outcome; o.Repeats != 0 || o.Disposition != event.Delivered {
				r.Errorf("%q is %s with %d repeats", subject, o.Disposition, o.Repeats)
			}
		}
	})
}
