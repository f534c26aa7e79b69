package reading

import "bytes"

// A keyUse is what a well-known key of a payload holds. Keys that an owner may add to,
// such as those of a level or a status, are in the lexicon instead.
type keyUse uint8

const (
	otherKey keyUse = iota
	titleKey
	bodyKey
	typeKey
	healthKey // true is good
	alarmKey  // true is bad
	amountKey
	startKey
	senderKey
	userKey
	partyKey    // someone whom the event concerns
	deliveryKey // the id of a notification, which differs each time that an alert is repeated
	pastKey     // what was true before, as in "previous_state"
)

// useOf takes a key in lower case, without its punctuation.
func useOf(key []byte) keyUse {
	switch string(key) {
	case "title", "subject", "summary":
		return titleKey
	case "text", "message", "messagetext", "msg", "body", "content", "description", "snippet":
		return bodyKey
	case "type", "event", "eventtype", "topic", "object":
		return typeKey
	case "ok", "success", "healthy":
		return healthKey
	case "alarm", "leak", "waterleak", "smoke", "gas", "fire", "tamper":
		return alarmKey
	case "amount", "total", "totalprice", "amountdue", "amounttotal":
		return amountKey
	case "starttime", "startdatetime":
		return startKey
	case "sender", "from":
		return senderKey
	case "user", "userid", "username":
		return userKey
	case "customer", "client", "account", "tenant", "organization", "contact", "requester":
		return partyKey
	case "eventid", "notificationid", "messageid", "webhookid", "logid", "requestid", "traceid", "spanid", "correlationid":
		return deliveryKey
	case "changes", "before", "changelog", "history":
		return pastKey
	}
	if bytes.HasPrefix(key, []byte("prev")) || bytes.HasPrefix(key, []byte("last")) || bytes.HasPrefix(key, []byte("old")) {
		return pastKey
	}
	return otherKey
}
