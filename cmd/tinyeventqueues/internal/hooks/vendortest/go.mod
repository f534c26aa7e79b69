module github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/hooks/vendortest

go 1.26.0

require (
	github.com/PagerDuty/go-pagerduty v1.8.0
	github.com/google/go-github/v93 v93.0.0
	github.com/slack-go/slack v0.36.0
	github.com/standard-webhooks/standard-webhooks/libraries v1.3.0
	github.com/stripe/stripe-go/v85 v85.0.0
	github.com/tinyhumansai/tinyeventqueues v0.0.0
)

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/goccy/go-json v0.12.0 // indirect
	github.com/google/go-querystring v1.2.0 // indirect
	github.com/gorilla/websocket v1.5.3 // indirect
	github.com/tidwall/gjson v1.21.0 // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
	github.com/vmihailenco/msgpack/v5 v5.4.1 // indirect
	github.com/vmihailenco/tagparser/v2 v2.0.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/tinyhumansai/tinyeventqueues => ../../../../../
