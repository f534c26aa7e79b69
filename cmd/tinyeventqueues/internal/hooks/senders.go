package hooks

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"
)

// standardPrefix starts a secret of Standard Webhooks. The rest is the key, in Base64.
const standardPrefix = "whsec_"

// newVerifier returns the verifier of a hook. The hooks file and the secret fix
// the scheme, so that a request cannot choose a weaker one by its headers.
func newVerifier(e entry, secret string) (verifier, error) {
	key := []byte(secret)
	signs := e.Auth == authSignature || e.Auth == "" && strings.HasPrefix(secret, standardPrefix)
	switch e.Format {
	case "github":
		return bodyHMAC(key, "X-Hub-Signature-256", "sha256=", hex.DecodeString), nil
	case "shopify":
		return bodyHMAC(key, "X-Shopify-Hmac-Sha256", "", base64.StdEncoding.DecodeString), nil
	case "sentry":
		return bodyHMAC(key, "Sentry-Hook-Signature", "", hex.DecodeString), nil
	case "pagerduty":
		return bodyHMAC(key, "X-PagerDuty-Signature", "v1=", hex.DecodeString), nil
	case "linear":
		return linear(key), nil
	case "slack":
		return slack(key), nil
	case "stripe":
		return stripe(key), nil
	case "discord":
		return discord(secret)
	case "composio":
		return standardWebhooks(key), nil // Unlike the standard, Composio does not decode its key.
	case "telegram":
		return tokenIn("X-Telegram-Bot-Api-Secret-Token", secret), nil
	case "alertmanager":
		return authorization(secret), nil
	case "cloudevents":
		return cloudEvents(secret), nil
	case "grafana":
		return grafana(e, secret), nil
	case "gitlab", "json":
		if signs {
			key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(secret, standardPrefix), "="))
			if err != nil || len(key) == 0 {
				return nil, errors.New(`must hold a Standard Webhooks secret: "whsec_" and a key in Base64`)
			}
			return standardWebhooks(key), nil
		}
		if e.Format == "gitlab" {
			return tokenIn("X-Gitlab-Token", secret), nil
		}
		return authorization(secret), nil
	}
	return nil, errors.New("is for a format whose requests cannot be verified")
}

// tokenIn is for senders that put the secret itself in a header.
func tokenIn(header, secret string) verifier {
	return func(r Request) (bodyCheck, error) { return checkToken(secret, header, r.Header.Get(header)) }
}

// authorization takes the secret as a bearer token, or as the password of any user.
func authorization(secret string) verifier {
	return func(r Request) (bodyCheck, error) {
		_, offered, _ := (&http.Request{Header: r.Header}).BasicAuth()
		if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			offered = strings.TrimSpace(token)
		}
		return checkToken(secret, "Authorization", offered)
	}
}

// cloudEvents also takes the token in the query, as its specification requires.
func cloudEvents(secret string) verifier {
	return func(r Request) (bodyCheck, error) {
		if token := r.Query.Get("access_token"); token != "" {
			return checkToken(secret, "access_token", token)
		}
		return authorization(secret)(r)
	}
}
