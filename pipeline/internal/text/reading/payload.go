package reading

import (
	"slices"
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
	status            Status
	statusDepth       int
	succeeded         bool // a status such as "completed", which says less than "resolved"
	title, body       string
	bulk              bulkness
	subject, customer uint64
	others            uint64 // names that are no part of the subject: jobs, and the alerts of a group
	amount            Figure
	// In a payload whose type is "order.created" or the like, a bare id is that of the order,
	// and a user is the customer.
	concernsCustomer bool
	ids              uint64
}

func (p *payload) prose() string {
	prose := strings.TrimPrefix(p.title+" - "+p.body, " - ")
	return prose[:min(len(prose), maxProse)]
}

// An object is a part of a payload that has yet to be read.
type object struct {
	value gjson.Result
	key   field // the key that holds it
	depth int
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
	queue := append(buffer[:0], object{value: gjson.ParseBytes(raw[:min(len(raw), maxPayloadBytes)])})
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
				p.add(&parent, f, value, lex)
			case f.is("headers"): // Those of a mail or a request say only this about the event.
				if strings.Contains(value.Raw, `"List-Unsubscribe"`) || strings.Contains(value.Raw, `"list-unsubscribe"`) {
					p.bulk = max(p.bulk, hasFooter)
				}
			case !f.isPast() && parent.depth < maxDepth && len(queue) < maxObjects:
				queue = append(queue, object{value, f, parent.depth + 1})
			}
			members++
			return members < maxMembers && (key.Type == gjson.String || value.Type != gjson.JSON)
		})
	}
	if p.concernsCustomer {
		p.customer += p.ids
	}
	return p
}

var (
	titleKeys  = []string{"title", "subject", "summary"}
	bodyKeys   = []string{"text", "message", "messagetext", "msg", "body", "content", "description", "snippet"}
	typeKeys   = []string{"type", "event", "eventtype", "topic", "object"}
	healthKeys = []string{"ok", "success", "healthy"}
	amountKeys = []string{"amount", "total", "totalprice", "amountdue", "amounttotal"}
	// bulkLabels are Gmail's labels for mail that went to many readers alike.
	bulkLabels = []string{"CATEGORY_PROMOTIONS", "SPAM"}
)

// add reads one value that is no object or list.
func (p *payload) add(parent *object, f field, value gjson.Result, lex *lexicon.Lexicon) {
	// In "priority": {"name": "High"} and "customer": {"id": 7}, the outer key says
	// what the value is.
	if f.identifies || f.is("summary", "value", "label") {
		f.roles |= parent.key.roles & (lexicon.LevelKey | lexicon.StatusKey | lexicon.Subject | lexicon.Customer | lexicon.Job)
	}
	switch text := value.Str; {
	case value.Type == gjson.Null || value.Type == gjson.String && text == "" || f.isPast():
	case f.roles.Has(lexicon.LevelKey):
		p.level = max(p.level, levelIn(f, value, lex))
	case f.roles.Has(lexicon.StatusKey | lexicon.ExitCode | lexicon.HTTPCode):
		p.addStatus(parent.depth, statusIn(f, value, lex))
	case f.roles.Has(lexicon.Customer), f.is("sender", "from") && strings.Contains(text, "@"):
		p.customer += words.Hash(value.Raw)
	case f.roles.Has(lexicon.Subject):
		p.subject += words.Hash(value.Raw)
	case f.roles.Has(lexicon.Job):
		p.others += words.Hash(value.Raw)
	case value.IsBool() && f.is(healthKeys...):
		p.addStatus(parent.depth, healthMeaning(value.Bool()))
	case f.is("id", "user", "userid", "username"):
		p.ids += words.Hash(value.Raw)
	case f.is(typeKeys...):
		p.concernsCustomer = p.concernsCustomer || namesCustomer(text, lex)
	case p.title == "" && f.is(titleKeys...):
		p.title = text
	case p.body == "" && f.is(bodyKeys...):
		p.body = text
	case p.amount.Unit == NoFigure && f.is(amountKeys...):
		p.amount = newFigure(value.Float(), Money)
	case f.is("labelids") && slices.Contains(bulkLabels, text):
		p.bulk = surelyBulk
	}
}

// addAlerts reads a group of alerts, as Alertmanager and Grafana send them. The group
// is as severe as the worst that is firing, and one more of those makes it news.
func (p *payload) addAlerts(list gjson.Result, lex *lexicon.Lexicon) {
	severity, count := fieldOf("severity", lex), 0
	list.ForEach(func(_, alert gjson.Result) bool {
		if labels := alert.Get("labels"); alert.Get("status").Str == "firing" {
			p.level = max(p.level, levelIn(severity, labels.Get("severity"), lex))
			p.others += words.Hash(labels.Raw)
		}
		count++
		return count < maxAlerts
	})
}

// addStatus notes the meaning of a status field. Of those at the least depth, one
// that reports trouble wins, as in "status": "completed", "conclusion": "failure".
func (p *payload) addStatus(depth int, roles lexicon.Roles) {
	if p.status != NoStatus && (depth > p.statusDepth || p.status == Firing) {
		return
	}
	switch {
	case roles.Has(lexicon.Critical | lexicon.Failure | lexicon.Firing):
		p.status, p.statusDepth = Firing, depth
		if roles.Has(lexicon.LevelCritical) {
			p.level = max(p.level, Critical)
		}
	case roles.Has(lexicon.Warning):
		p.status, p.statusDepth, p.level = Firing, depth, max(p.level, Warning)
	case roles.Has(lexicon.Recovery | lexicon.Resolved):
		p.status, p.statusDepth = Resolved, depth
	case roles.Has(lexicon.Success):
		p.succeeded = true
	}
}

// namesCustomer reports whether the type of an event is that of a customer's affair,
// as "ticket.created" and "orders/create" are.
func namesCustomer(eventType string, lex *lexicon.Lexicon) bool {
	collection, _, _ := strings.Cut(eventType, "s/")
	return rolesIn(collection, lex).Has(lexicon.Customer)
}
