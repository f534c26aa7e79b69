package reading

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// add reads one value that is no object or list.
func (p *payload) add(parent *object, f *field, value gjson.Result, lex *lexicon.Lexicon) {
	// In "priority": {"name": "High"} and "customer": {"id": 7}, the outer key says
	// what the value is.
	if f.identifies || f.is("summary", "value", "label") {
		f.roles |= parent.key.roles & (lexicon.LevelKey | lexicon.StatusKey | lexicon.Subject | lexicon.Customer | lexicon.Job)
	}
	if f.isID {
		parent.addID(f, value)
	}
	switch text := value.Str; {
	case value.Type == gjson.Null || value.Type == gjson.String && text == "" || f.use == pastKey:
	case f.roles.Has(lexicon.LevelKey) && (parent.ofParty || f.is("customerpriority", "accountpriority", "userpriority")):
		p.partyLevel = cmp.Or(p.partyLevel, levelIn(f, value, lex))
	case f.roles.Has(lexicon.LevelKey):
		p.level = max(p.level, levelIn(f, value, lex))
	case f.roles.Has(lexicon.StatusKey | lexicon.ExitCode | lexicon.HTTPCode):
		p.addStatus(parent, statusIn(f, value, lex))
	case f.roles.Has(lexicon.Customer), f.use == senderKey && strings.Contains(text, "@"):
		p.customer += words.Hash(value.Raw)
	case f.roles.Has(lexicon.Subject):
		p.subject += words.Hash(value.Raw)
	case f.use == userKey, f.is("id"):
		p.ids += words.Hash(value.Raw)
		if f.use == userKey || f.roles.Has(lexicon.Job) {
			p.others += words.Hash(value.Raw)
		}
	case f.roles.Has(lexicon.Job):
		p.others += words.Hash(value.Raw)
	case value.IsBool() && f.use == healthKey:
		p.addStatus(parent, successIf(value.Bool()))
	case value.IsBool() && parent.main && f.use == alarmKey:
		p.addStatus(parent, alarmMeaning(value.Bool()))
	case f.use == typeKey:
		p.addType(text, lex)
	case p.title == "" && f.use == titleKey:
		p.title = text
	case p.body == "" && f.use == bodyKey:
		p.body = text
	case p.amount.Unit == NoFigure && f.use == amountKey:
		p.amount = newFigure(value.Float(), Money)
	case f.is("labelids") && (text == "CATEGORY_PROMOTIONS" || text == "SPAM"): // Gmail's labels for bulk mail
		p.bulk = surelyBulk
	case parent.main && f.use == startKey, f.is("datetime") && parent.key.is("start"):
		p.start = words.Hash(value.Raw)
	case !f.isID && text != "" && text[0] > '9': // A word, unlike a time or a number.
		p.described = true
	}
}

func alarmMeaning(raised bool) lexicon.Roles {
	if raised {
		return lexicon.Failure | lexicon.Condition
	}
	return lexicon.Resolved
}

// addType reads the type of an event, such as "transfer.failed" or "orders/create".
func (p *payload) addType(eventType string, lex *lexicon.Lexicon) {
	singular, _, _ := strings.Cut(eventType, "s/")
	roles := rolesIn(singular, lex)
	p.concernsCustomer = p.concernsCustomer || roles.Has(lexicon.Customer)
	// A type of one word, such as "error", is the level of a log line.
	p.workFailed = p.workFailed || isFailedWork(roles) && strings.ContainsAny(eventType, "._")
}

// isFailedWork tells a status such as "failed", with which one piece of work ends, from
// one such as "down", which a monitor reports again and again while it lasts.
func isFailedWork(status lexicon.Roles) bool {
	return status.Has(lexicon.Failure) && !status.Has(lexicon.Condition)
}

// addAlerts reads a group of alerts, as Alertmanager and Grafana send them. The group
// is as severe as the worst that is firing, and one more of those makes it news.
func (p *payload) addAlerts(list gjson.Result, lex *lexicon.Lexicon) {
	p.hasAlerts = true
	severity := fieldOf("severity", lex)
	for index, alert := range list.ForEach {
		if index.Int() == maxAlerts {
			break
		}
		if labels := alert.Get("labels"); alert.Get("status").Str == "firing" {
			p.level = max(p.level, levelIn(&severity, labels.Get("severity"), lex))
			p.others += words.Hash(labels.Raw)
		}
	}
}

// addStatus notes the meaning of a status field. Of those at the least depth, one
// that reports trouble wins, as in "status": "completed", "conclusion": "failure".
// Trouble at any depth wins over a mere "ok", but not over "resolved".
func (p *payload) addStatus(parent *object, roles lexicon.Roles) {
	depth := parent.depth
	if p.status == Firing || p.status == Resolved && depth > p.statusDepth && !p.onlyOK {
		return
	}
	switch {
	case roles.Has(lexicon.Critical | lexicon.Failure | lexicon.Firing):
		p.status = Firing
		parent.failed = isFailedWork(roles)
		if roles.Has(lexicon.LevelCritical) {
			p.level = max(p.level, Critical)
		}
	case roles.Has(lexicon.Warning):
		p.status, p.level = Firing, max(p.level, Warning)
	case roles.Has(lexicon.Resolved) && (parent.key.roles.Has(lexicon.Subject) || parent.key.use == userKey):
		// A host that is up can still have a failed disk, so the event's words decide.
		p.succeeded, p.partWell = true, true
	case roles.Has(lexicon.Recovery | lexicon.Resolved):
		p.onlyOK = roles.Has(lexicon.Resolved) && (p.status == NoStatus || p.onlyOK)
		p.status, p.statusDepth = Resolved, depth
	case roles.Has(lexicon.Success):
		p.succeeded = true
	}
}
