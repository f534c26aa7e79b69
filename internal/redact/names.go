package redact

import (
	"slices"
	"strings"
)

// The names are in lower case, without "_", "-" and spaces.
var (
	credentialNames = []string{
		"authorization", "proxyauthorization", "cookie", "cookies", "setcookie", "credentials", "interactivity", "invoicepdf", "magiclink", "responseurls",
	}
	credentialSuffixes = []string{"token", "secret", "password", "passwd", "passphrase", "apikey", "privatekey", "secretkey", "accesskey"}
	// A cursor marks a place in a list, and grants nothing.
	cursorSuffixes = []string{"pagetoken", "synctoken", "continuationtoken"}
	// A link whose name is one of these and "url" needs no sign-in: whoever has it can see a
	// customer's order, take over an account or a meeting, or post as someone else.
	capabilityLinks = []string{
		"orderstatus", "abandonedcheckout", "invoice", "accountactivation", // Shopify
		"hostedinvoice", "receipt", "hostedvoucher", "hostedinstructions", "hostedregulatoryreceipt", "redirectto", "recovery", // Stripe
		"response", "webhook", "incomingwebhook", // Slack, and others that post back
		"start", // Zoom
		"passwordreset", "resetpassword", "magiclink",
	}

	dropSeparators = strings.NewReplacer("_", "", "-", "", " ", "")
)

// IsCredential reports whether a member, field or element of this name holds a credential.
// Of a form's name such as "user[password]", the last part counts.
func IsCredential(name string) bool {
	if inner, isNested := strings.CutSuffix(name, "]"); isNested {
		name = inner[strings.LastIndexByte(inner, '[')+1:]
	}
	name = strings.ToLower(dropSeparators.Replace(name))
	if link, isLink := strings.CutSuffix(name, "url"); isLink {
		return slices.Contains(capabilityLinks, link)
	}
	endsIn := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return slices.Contains(credentialNames, name) ||
		slices.ContainsFunc(credentialSuffixes, endsIn) && !slices.ContainsFunc(cursorSuffixes, endsIn)
}

// holdsName reports whether a member, attribute or element of this name gives the name of a value beside it.
func holdsName(name string) bool {
	return strings.EqualFold(name, "name") || strings.EqualFold(name, "key")
}
