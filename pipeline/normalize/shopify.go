package normalize

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// shopifyFields says, most telling first, what the text shows of a resource.
var shopifyFields = []string{
	"status", "financial_status", "fulfillment_status", "cancel_reason", "reason", "total_price", "amount", "currency",
	"available", "email", "customer.email", "line_items.0.title", "note",
}

// readShopify takes a webhook. Its body is the bare resource, and only its
// headers say what happened to it, so different events often have equal bodies.
func readShopify(r *Request, body gjson.Result) ([]event.Event, error) {
	topic, shop := r.header("X-Shopify-Topic"), r.header("X-Shopify-Shop-Domain")
	if !body.IsObject() {
		return nil, errors.New("is not an object")
	}
	// X-Shopify-Event-Id alone will not do, because subscriptions share it.
	e := event.Event{ID: r.header("X-Shopify-Webhook-Id"), Kind: event.KindTrigger, Sender: event.Sender{ID: shop}}
	if e.ID == "" {
		occasion := r.header("X-Shopify-Event-Id", "X-Shopify-Triggered-At")
		e.ID = key(shop, topic, occasion, hash(body.Raw))
		if occasion == "" && !isDated(body) {
			r.mayRecur(&e, webhookCopyWindow)
		}
	}
	resource, _, _ := strings.Cut(topic, "/")
	id := scalar(body, "id")
	if order := scalar(body, "order_id"); order != "" {
		resource, id = "orders", order // Refunds and fulfilments belong to their order.
	}
	e.Conversation = join("/", shop, resource, id)

	name, details := scalar(body, "name", "title"), pick(body, shopifyFields)
	if name == "" && details == "" {
		e.Text = summarize(topic, body)
	} else {
		e.Text = oneLine(join(": ", topic, join(" ", cmp.Or(name, id), details)))
	}
	return from(body, e), nil
}
