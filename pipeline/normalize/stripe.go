package normalize

import (
	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// stripeFields says, most telling first, what the text shows of an event's
// object. Stripe's amounts are in the currency's smallest unit, such as cents.
var stripeFields = []string{
	"status", "amount", "amount_due", "amount_total", "currency", "last_payment_error.message", "failure_message", "reason",
	"fraud_type", "charge", "customer", "customer_email", "email", "description",
}

// stripeSeverities has the types that cost money unless someone acts soon, and name no failure.
var stripeSeverities = map[string]event.Severity{
	"radar.early_fraud_warning.created": event.SeverityError, "charge.dispute.created": event.SeverityError,
}

// readStripe takes an event with a snapshot of its object, or a thin one that
// only names it.
func readStripe(_ *Request, body gjson.Result) ([]event.Event, error) {
	object := firstOf(body, "data.object", "related_object")
	label := scalar(body, "type")
	if live := body.Get("livemode"); live.Exists() && !live.Bool() {
		label += " (test mode)"
	}
	return from(body, event.Event{
		ID: scalar(body, "id"), Kind: event.KindTrigger,
		// One payment is a burst of events about several objects of one customer.
		Conversation: scalar(object, "customer", "customer.id", "id"),
		Severity:     stripeSeverities[scalar(body, "type")],
		Text:         oneLine(join(": ", label, join(" ", scalar(object, "id"), pick(object, stripeFields)))),
	}), nil
}
