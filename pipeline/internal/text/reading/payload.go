package reading

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// These bound the time that a payload takes to read.
const (
	maxPayloadBytes = 128 << 10
	maxObjects      = 24
	maxMembers      = 400
	maxDepth        = 5
	maxProse        = 2048
	maxAlerts       = 200
)

// A payload is what the fields of an event's raw JSON say.
type payload struct {
	level             Severity
	partyLevel        Severity // the priority of a customer or a user, which is not that of the event
	status            Status
	statusDepth       int
	onlyOK            bool // its status is one such as "ok", which does not take back a failure deeper down
	succeeded         bool // a status such as "completed", which says less than "resolved"
	partWell          bool // a host, a device or a user that it names is said to be up or online
	title, body       string
	bulk              bulkness
	subject, customer uint64
	others            uint64 // names that are no part of the subject: jobs, users, and the alerts of a group
	amount            Figure
	// In a payload whose type is "order.created" or the like, a bare id is that of the order,
	// and a user is the customer.
	concernsCustomer bool
	ids              uint64

	work       workIDs // the ids of what the payload itself is about
	workFailed bool    // its status or type says that a piece of work has failed
	described  bool    // some value is a word that no other field here accounts for
	start      uint64  // the hash of the time at which an appointment starts

	hasChange  bool // it has the commits of a push, or a pull request
	hasComment bool // it has a comment or a review
	hasAlerts  bool // it has a list of alerts
}

// workIDs holds the ids in an object.
type workIDs struct {
	hash  uint64
	first string
}

// isCodeChange reports whether the event is a push or a pull request itself. The trouble
// that one names, as in "Fix the crash at start", is what it mends.
func (p *payload) isCodeChange() bool { return p.hasChange && !p.hasComment }

func (p *payload) hasProse() bool { return p.title != "" || p.body != "" }

func (p *payload) prose() string {
	prose := strings.TrimPrefix(p.title+" - "+p.body, " - ")
	return prose[:min(len(prose), maxProse)]
}

// An object is a part of a payload that has yet to be read.
type object struct {
	value gjson.Result
	key   field // the key that holds it
	depth int
	// main is set for the outermost object, and for what an envelope holds as its
	// "data", "payload" or "object". Other objects describe related things.
	main bool
	// ofParty is set for a customer or a user, and for all that is inside one.
	ofParty bool

	// These are found as the object is read.
	isEnvelope bool
	failed     bool
	ids        workIDs
}

func (o *object) addID(f *field, value gjson.Result) {
	if value.Type == gjson.Null || f.use == pastKey || f.use == deliveryKey {
		return
	}
	o.ids.hash += words.Hash(value.Raw)
	o.ids.first = cmp.Or(o.ids.first, value.Str, value.Raw)
}

// readPayload reads a payload level by level, so that what it says of itself outranks
// what it says of its parts. A host's envelope, such as OpenHuman's with its "payload",
// is just one level more. Of a list of objects only the first is read.
func readPayload(raw []byte, lex *lexicon.Lexicon) payload {
	if len(raw) == 0 {
		return payload{}
	}
	var p payload
	var buffer [maxObjects]object
	queue := append(buffer[:0], object{value: gjson.ParseBytes(raw[:min(len(raw), maxPayloadBytes)]), main: true})
	members := 0
	for i := 0; i < len(queue) && members < maxMembers; i++ {
		parent := queue[i]
		parent.value.ForEach(func(key, value gjson.Result) bool {
			f := parent.key
			if key.Type == gjson.String {
				f = fieldOf(key.Str, lex)
			}
			if f.is("alerts") && key.Type == gjson.String && value.IsArray() {
				p.addAlerts(value, lex)
			}
			switch {
			case value.Type != gjson.JSON:
				p.add(&parent, &f, value, lex)
			case f.is("headers"): // Those of a mail or a request say only this about the event.
				if strings.Contains(value.Raw, `"List-Unsubscribe"`) || strings.Contains(value.Raw, `"list-unsubscribe"`) {
					p.bulk = max(p.bulk, hasFooter)
				}
			case f.use != pastKey && parent.depth < maxDepth && len(queue) < maxObjects:
				queue = append(queue, p.enter(&parent, f, value))
			}
			members++
			return members < maxMembers && (key.Type == gjson.String || value.Type != gjson.JSON)
		})
		p.leave(&parent)
	}
	if p.concernsCustomer {
		p.customer += p.ids
	}
	if p.title != "" && !p.hasChange { // Appointments with one title differ in their time.
		p.customer += p.start
	}
	return p
}

// enter notes what it means that an object has a part under some key, and returns the part.
func (p *payload) enter(parent *object, key field, value gjson.Result) object {
	part := object{value: value, key: key, depth: parent.depth + 1}
	part.ofParty = parent.ofParty || key.use == partyKey || key.use == userKey || key.use == senderKey
	switch {
	case !parent.main:
	case key.is("data", "payload", "object"):
		parent.isEnvelope, part.main = true, true
	case key.is("commits", "pullrequest", "mergerequest"):
		p.hasChange = true
	case key.is("comment", "review", "objectattributes"):
		p.hasComment = true
	}
	return part
}

// leave keeps the ids of an object that has been read, if the event is about that object.
// An envelope's own id is that of the delivery, and so may its "ok" be.
func (p *payload) leave(o *object) {
	if o.isEnvelope && p.status == Resolved && p.onlyOK {
		p.status, p.succeeded, p.partWell = NoStatus, true, true
	}
	p.workFailed = p.workFailed || o.failed
	if !o.isEnvelope && (o.main || o.failed) {
		p.work.hash += o.ids.hash
		p.work.first = cmp.Or(p.work.first, o.ids.first)
	}
}
