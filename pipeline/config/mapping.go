package config

import "github.com/tinyhumansai/tinyeventqueues/pipeline/event"

// A Mapping says how to read the data of the Composio triggers that Match
// names. The fields from ID on are GJSON paths inside that data, such as
// "author.id". One that is empty or finds nothing leaves what an unmapped
// trigger would get.
type Mapping struct {
	Match string `json:"match"` // a trigger's slug, "PREFIX*" or "*", in any case
	// Kind is trigger, notification, message or mention. Empty is trigger.
	Kind   event.Kind `json:"kind,omitempty"`
	Direct bool       `json:"direct,omitempty"`

	ID            string   `json:"id,omitempty"`
	Conversation  string   `json:"conversation,omitempty"`
	Thread        string   `json:"thread,omitempty"`
	Sender        string   `json:"sender,omitempty"`
	SenderName    string   `json:"sender_name,omitempty"`
	Text          []string `json:"text,omitempty"` // one for each line
	ReplyTo       string   `json:"reply_to,omitempty"`
	ReplyToSender string   `json:"reply_to_sender,omitempty"`
	// EditOf finds the id of the item's first version. If that is not the
	// item's own, the event is an edit.
	EditOf string `json:"edit_of,omitempty"`
}
