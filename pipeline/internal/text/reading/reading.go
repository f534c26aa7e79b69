// Package reading works out what one event says: how severe it is, whether it asks
// for something, what it is about, and its figures.
//
// [Of] is a pure function of the event and a lexicon. It knows nothing of earlier
// events; the stages compare readings to tell what is news.
package reading

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A Reading is what an event says. It holds no text and no pointer. Its hashes are
// stored, so a release that reads a text differently tells its alert once more.
type Reading struct {
	// Kind is the text's template. It is zero for a text with no letter, digit or symbol.
	Kind kinds.Kind

	// Severity is the level that the sender states or, if there is none, the one
	// that its status and words suggest. Stated says which.
	Severity Severity
	Stated   bool
	Status   Status

	Request bool // it asks the reader a question, or for something
	Bulk    bool // it seems to have gone to many readers alike
	Advert  bool // it is bulk mail by more than its footer, which mail from a person may have too
	Keyword bool // a shipped keyword is in it, and is meant
	// Progress is set if it says only that a job is queued or under way.
	Progress bool
	// AlertGroup is set if its payload has a list of alerts, as Alertmanager sends them.
	AlertGroup bool

	// Subject hashes the names of what the event is about, such as a host. It is the
	// same for an alert and its recovery. Names hashes every name in the event.
	Subject, Names uint64
	// Topic is what is said to be failing or well, such as "queue broker".
	Topic Topic
	// Customer hashes the customers, orders and tickets that are named, or is zero.
	Customer uint64
	// Job hashes the pieces of work that are named, as in "export 17", or is zero.
	Job     uint64
	Figures Figures
}

// Severity is how bad an event is. Greater is worse.
type Severity uint8

// The severities. Their numbers are stored.
const (
	Unknown Severity = iota // nothing says how things went
	Info                    // routine, or a small matter
	Warning
	Error
	Critical
	Emergency // a level that a sender ranks above critical, such as P0
)

// Status says whether an event reports trouble, or its absence.
type Status uint8

// The statuses.
const (
	NoStatus Status = iota
	Firing          // something is wrong
	Resolved        // something succeeded, is well or has recovered
)

// IsCriticalAlert reports whether the event says that something is critically wrong now.
func (r *Reading) IsCriticalAlert() bool { return r.Status == Firing && r.Severity >= Critical }

// maxText is how many bytes are read from the start of a text. Of the rest only the
// end is read, since that is where bulk mail says what it is.
const maxText = 4096

const footerBytes = 512

// Unread returns the middle of a long text, which [Of] reads only for its template.
func Unread(text string) string {
	if len(text) <= maxText+footerBytes {
		return ""
	}
	return text[maxText : len(text)-footerBytes]
}

// Of reads an event. A short text without a payload costs no allocation. The time
// for the template is linear in the text, and that for all the rest is bounded.
func Of(e *event.Event, lex *lexicon.Lexicon) Reading {
	var r Reading
	fields := readPayload(e.Raw, lex)
	source := e.Text
	if source == "" && !fields.hasProse() && (e.Kind == event.KindTrigger || e.Kind == event.KindNotification) {
		source = string(e.Raw[:min(len(e.Raw), maxText)]) // The payload is all that it says.
	}
	template := cmp.Or(source, fields.title, fields.body)
	if Unread(source) != "" {
		source = source[:maxText] + "\n" + source[len(source)-footerBytes:]
	}
	// A host may pass the start of the payload's JSON as the text, which can end
	// before the message does.
	if fields.hasProse() && (source == "" || words.IsPayload(source)) {
		source = fields.prose() + "\n" + source
	}

	var folded [1024]byte
	var list [96]tokens.Token
	t := text{lexicon: lex, source: source, folded: words.AppendFolded(folded[:0], source)}
	t.tokens = tokens.Split(t.folded, lex, list[:])
	if template == source {
		r.Kind = kinds.OfFolded(source, t.folded)
	} else {
		r.Kind = kinds.Of(template)
	}

	var said outcome
	if !fields.isCodeChange() {
		said = t.outcome(fields.partWell)
	}
	bulk := max(t.bulk(), fields.bulk)
	level := t.level()
	if level == fields.partyLevel && (e.Text == "" || words.IsPayload(e.Text)) {
		level = Unknown // The text only repeats the payload, where that level is a customer's.
	}
	r.judge(e, &fields, said, level, bulk)
	r.Request = !r.Bulk && t.asks()
	r.AlertGroup = fields.hasAlerts
	r.Topic = t.topic()
	r.Figures = t.figures(fields.amount)
	r.Progress = r.Severity == Unknown && !r.Request && r.Figures == Figures{} && t.reportsProgress()
	r.identify(e, &fields, &t)
	return r
}

// A text is the text of an event, ready to be read.
type text struct {
	source  string // as it was written
	folded  []byte
	tokens  []tokens.Token
	lexicon *lexicon.Lexicon
}

// outside stands for what lies before and after a text. It ends a sentence.
var outside = tokens.Token{Class: tokens.Opaque, Marks: tokens.Stop}

// at returns the token at i, or outside if there is none.
func (t *text) at(i int) *tokens.Token {
	if i < 0 || i >= len(t.tokens) {
		return &outside
	}
	return &t.tokens[i]
}

func (t *text) spelling(token *tokens.Token) []byte { return t.folded[token.Start:token.End] }

// spells reports whether the token at i is the given word.
func (t *text) spells(i int, word string) bool { return string(t.spelling(t.at(i))) == word }

// endsClause reports whether the token at i is the last of its clause, or of the text.
func (t *text) endsClause(i int) bool { return t.at(i).Has(tokens.EndsClause) || i == len(t.tokens)-1 }

// value returns the token that the one at i announces, as "status" does in
// "status: down" and "status is down", and reports whether there is one.
func (t *text) value(i int) (*tokens.Token, bool) {
	for end := i + 3; i < end && i+1 < len(t.tokens) && !t.at(i).Has(tokens.Comma|tokens.Stop); i++ {
		if next := t.at(i + 1); !next.Has(tokens.Key) && !next.Is(lexicon.Filler) {
			return next, true
		}
	}
	return &outside, false
}
