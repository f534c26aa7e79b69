package normalize

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Each format has one of these functions, which says what to remove from a
// payload before it is stored. A credential stays only if the agent needs it to
// answer that very event.

func anyCredential(m redact.Member) bool { return redact.IsCredential(m.Name) }

// slackCredential keeps the address to which a command or a button is answered.
func slackCredential(m redact.Member) bool { return anyCredential(m) && !isResponseURL(m) }

func isResponseURL(m redact.Member) bool {
	return m.Name == "response_url" || m.Name == "response_urls"
}

// freeFormCredential is for payloads that anyone may have designed.
func freeFormCredential(m redact.Member) bool {
	return anyCredential(m) && !isResponseURL(m) && !isPlainWord(m.Name, m.Text)
}

// isPlainWord recognises a member such as "token": "ETH", in which the word
// means something other than a credential. Another is a crawler's "start_url", which
// lacks the key that Zoom's has.
func isPlainWord(name, value string) bool {
	const maxSymbolBytes = 5
	if strings.EqualFold(name, "start_url") {
		return !strings.Contains(value, "zak=")
	}
	return strings.EqualFold(name, "token") && value != "" && len(value) <= maxSymbolBytes
}

// maskURLPasswords masks the passwords of URLs in an event's text and raw, unless it is a
// person's chat message, mention or mail. A person may mean the agent to have such a URL.
func maskURLPasswords(e *event.Event) {
	isChat := e.Kind != event.KindTrigger && e.Kind != event.KindNotification
	isMail := strings.Contains(e.Sender.ID, "@") && !strings.Contains(e.Sender.ID, "/")
	if e.Sender.Bot || !isChat && !isMail {
		e.Text, e.Raw = redact.URLPasswords(e.Text), redact.URLPasswordsInJSON(e.Raw)
	}
}
