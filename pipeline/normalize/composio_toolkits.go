package normalize

import (
	"cmp"
	"mime"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Each function here reads the triggers of one Composio toolkit. It is given the
// event that an unknown trigger would be, and the slug without the toolkit's
// name. It returns that event unchanged if it does not know the data.

// gmailTrigger reads a mail. A mail stays a trigger, because anyone can send one.
func gmailTrigger(agent Agent, e event.Event, name string, data gjson.Result) event.Event {
	sent := strings.HasPrefix(name, "EMAIL_SENT")
	if !sent && !strings.HasPrefix(name, "NEW_") {
		return e
	}
	e.ID = cmp.Or(scalar(data, "message_id", "messageId", "id"), e.ID)
	e.Conversation = scalar(data, "thread_id", "threadId")
	e.Sender = mailSender(cmp.Or(scalar(data, "sender", "from"), mailHeader(data, "From")))
	e.Sender.Bot = isAutomaticMail(data)
	text := join(" - ", scalar(data, "subject", "preview.subject"), scalar(data, "message_text", "messageText", "preview.body"))
	e.Text = cmp.Or(oneLine(text), e.Text)
	for _, file := range data.Get("attachment_list").Array() {
		if id := scalar(file, "attachmentId", "attachment_id"); id != "" {
			e.Media = append(e.Media, attachment("gmail:attachment/"+id, scalar(file, "mimeType", "mime_type")))
		}
	}

	// Labels decide whose mail it is, since a sender's address can be forged.
	labels := slices.Concat(data.Get("label_ids").Array(), data.Get("labelIds").Array())
	has := func(label string) bool {
		return slices.ContainsFunc(labels, func(l gjson.Result) bool { return l.Str == label })
	}
	fromAgent := e.Sender.ID != "" && (strings.EqualFold(e.Sender.ID, agent.ID) || strings.EqualFold(e.Sender.ID, agent.Name))
	if !has("INBOX") && (sent || has("SENT") || has("DRAFT") || len(labels) == 0 && fromAgent) {
		e.Sender.Self = true
		// The same mail may yet reach the inbox, and must not be a duplicate then.
		e.ID += ":own"
	}
	return e
}

// mailSender reads a From header, such as "Al <al@x.example>". net/mail is too strict,
// since Gmail passes on names that need quotes without them: "Lee, Al <al@x.example>".
func mailSender(header string) event.Sender {
	if open := strings.LastIndex(header, "<"); open >= 0 {
		return event.Sender{ID: strings.ToLower(strings.Trim(header[open:], "<> ")), Display: mailName(header[:open])}
	}
	// The older form is "al@x.example (Al)", or the address alone.
	if address, name, _ := strings.Cut(header, "("); strings.Contains(address, "@") {
		return event.Sender{ID: strings.ToLower(strings.TrimSpace(address)), Display: mailName(strings.TrimRight(name, ") "))}
	}
	return event.Sender{ID: header}
}

var mailQuoting = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `"`, "")

// mailName undoes the quoting and the MIME encoding of a sender's name.
func mailName(name string) string {
	name = strings.TrimSpace(mailQuoting.Replace(name))
	if decoded, err := new(mime.WordDecoder).DecodeHeader(name); err == nil {
		return decoded
	}
	return name
}

// mailHeader returns the first header of a name, in any case.
func mailHeader(data gjson.Result, name string) string {
	for _, header := range data.Get("payload.headers").Array() {
		if strings.EqualFold(scalar(header, "name"), name) {
			return strings.TrimSpace(scalar(header, "value"))
		}
	}
	return ""
}

// isAutomaticMail recognises mail that no person sent, by RFC 3834 and by the
// headers of mailing lists.
func isAutomaticMail(data gjson.Result) bool {
	submitted, _, _ := strings.Cut(strings.ToLower(mailHeader(data, "Auto-Submitted")), ";")
	return !slices.Contains([]string{"", "no"}, strings.TrimSpace(submitted)) ||
		slices.Contains([]string{"bulk", "list", "junk"}, strings.ToLower(mailHeader(data, "Precedence"))) ||
		mailHeader(data, "Return-Path") == "<>" || mailHeader(data, "List-Id") != ""
}

// slackTrigger reads a Slack message, whose data is much like Slack's own event.
func slackTrigger(agent Agent, e event.Event, name string, data gjson.Result) event.Event {
	isMessage := strings.Contains(name, "RECEIVE") && (strings.Contains(name, "MESSAGE") || strings.Contains(name, "REPLY"))
	if !isMessage || lacks(data, "channel", "ts") != nil {
		return e
	}
	s := newSlack(agent, gjson.Result{})
	m := s.message(data, data)
	m.Direct = m.Direct || strings.Contains(name, "DIRECT")
	// Without the agent's id a mention looks like any other talk. As a chat
	// message it would end as context, so it stays a trigger and is heard.
	if len(s.agentIDs) == 0 && !m.Direct && !m.Addressed {
		m.Kind = event.KindTrigger
	}
	return m
}

var githubItemURL = regexp.MustCompile(`^https?://[^/]+/([^/]+/[^/]+)/(?:pull|issues)/(\d+)`)

// githubTrigger reads a trigger about a pull request or an issue. It keeps its
// delivery's id, because one pull request has many triggers.
func githubTrigger(agent Agent, e event.Event, name string, data gjson.Result) event.Event {
	item := githubItemURL.FindStringSubmatch(scalar(data, "url", "html_url"))
	if item == nil {
		return e
	}
	e.Conversation = item[1] + "#" + item[2]
	action, title := scalar(data, "action"), scalar(data, "title")
	subject, known := map[string]string{"PULL_REQUEST_EVENT": "pull request", "ISSUE_ADDED_EVENT": "issue"}[name]
	if !known || title == "" {
		return e
	}
	// The data names the item's author, who is the actor only when it is opened.
	var description string
	if author := scalar(data, "createdBy"); action == "opened" {
		description = scalar(data, "description")
		e.Sender = event.Sender{ID: author, Self: agent.is(author, author), Bot: strings.HasSuffix(author, "[bot]")}
		e.Addressed = markdownMentions(description, agent.Name)
	}
	line := join(" ", e.Sender.ID, cmp.Or(githubVerbs[action], words(action)), subject, quoted(title))
	e.Text = oneLine(join(": ", e.Conversation, line, description))
	return e
}
