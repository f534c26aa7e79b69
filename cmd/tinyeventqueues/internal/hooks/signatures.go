package hooks

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// bodyHMAC is for senders that sign the body alone.
func bodyHMAC(key []byte, header, prefix string, decode func(string) ([]byte, error)) verifier {
	return func(r Request) (bodyCheck, error) {
		return checkHMAC(key, header, signatures(r.Header.Get(header), prefix, decode), "")
	}
}

// standardWebhooks takes the headers of the standard, and those of Svix.
func standardWebhooks(key []byte) verifier {
	return func(r Request) (bodyCheck, error) {
		// The id that is signed must be the one that becomes the event's, and that is
		// webhook-id if the request has one.
		family := "webhook-"
		if r.Header.Get("webhook-id") == "" && r.Header.Get("svix-id") != "" {
			family = "svix-"
		}
		id, timestamp := r.Header.Get(family+"id"), r.Header.Get(family+"timestamp")
		if id == "" {
			return nil, refusef("webhook-id is missing")
		}
		if err := checkTimestamp(family+"timestamp", timestamp, r.Now); err != nil {
			return nil, err
		}
		offered := signatures(r.Header.Get(family+"signature"), "v1,", base64.StdEncoding.DecodeString)
		return checkHMAC(key, family+"signature", offered, id+"."+timestamp+".")
	}
}

func slack(key []byte) verifier {
	const header, timestampHeader = "X-Slack-Signature", "X-Slack-Request-Timestamp"
	return func(r Request) (bodyCheck, error) {
		timestamp := r.Header.Get(timestampHeader)
		if err := checkTimestamp(timestampHeader, timestamp, r.Now); err != nil {
			return nil, err
		}
		return checkHMAC(key, header, signatures(r.Header.Get(header), "v0=", hex.DecodeString), "v0:"+timestamp+":")
	}
}

// stripe's key is the whole text of its secret, although that starts with "whsec_".
func stripe(key []byte) verifier {
	const header = "Stripe-Signature"
	return func(r Request) (bodyCheck, error) {
		var timestamp string
		for item := range strings.SplitSeq(r.Header.Get(header), ",") {
			if value, ok := strings.CutPrefix(strings.TrimSpace(item), "t="); ok {
				timestamp = value
			}
		}
		if err := checkTimestamp(header, timestamp, r.Now); err != nil {
			return nil, err
		}
		return checkHMAC(key, header, signatures(r.Header.Get(header), "v1=", hex.DecodeString), timestamp+".")
	}
}

// linear has its timestamp in the signed body, in milliseconds.
func linear(key []byte) verifier {
	const field, window = "webhookTimestamp", time.Minute
	return func(r Request) (bodyCheck, error) {
		checkSignature, err := bodyHMAC(key, "Linear-Signature", "", hex.DecodeString)(r)
		if err != nil {
			return nil, err
		}
		return func(body []byte) error {
			if err := checkSignature(body); err != nil {
				return err
			}
			// A body without the time is let through, since a forger cannot remove it from a signed one.
			if sent := gjson.GetBytes(body, field); sent.Exists() {
				return checkAge(field, time.UnixMilli(sent.Int()), r.Now, window)
			}
			return nil
		}, nil
	}
}

func discord(publicKey string) (verifier, error) {
	const header, timestampHeader = "X-Signature-Ed25519", "X-Signature-Timestamp"
	key, err := hex.DecodeString(publicKey)
	if err != nil || len(key) != ed25519.PublicKeySize {
		return nil, errors.New("must hold the Discord application's public key, which is 64 hexadecimal digits")
	}
	return func(r Request) (bodyCheck, error) {
		timestamp := r.Header.Get(timestampHeader)
		if err := checkTimestamp(timestampHeader, timestamp, r.Now); err != nil {
			return nil, err
		}
		signature, err := hex.DecodeString(r.Header.Get(header))
		if err != nil || len(signature) != ed25519.SignatureSize {
			return nil, refusef("%s is missing or malformed", header)
		}
		return func(body []byte) error {
			if !ed25519.Verify(key, append([]byte(timestamp), body...), signature) {
				return refusef("%s does not match; check the hook's public key", header)
			}
			return nil
		}, nil
	}, nil
}

// grafana sends a token or signs, as its contact point says. Either proves the
// secret, so either is taken, unless the hook asks for one or for a timestamp.
func grafana(e entry, secret string) verifier {
	const header = "X-Grafana-Alerting-Signature"
	return func(r Request) (bodyCheck, error) {
		signature := cmp.Or(r.Header.Get(header), r.Header.Get("X-Grafana-Alert-Signature"))
		if e.Auth == authToken || e.Auth == "" && e.TimestampHeader == "" && signature == "" {
			return authorization(secret)(r)
		}
		var preamble string
		if e.TimestampHeader != "" {
			timestamp := r.Header.Get(e.TimestampHeader)
			if err := checkTimestamp(e.TimestampHeader, timestamp, r.Now); err != nil {
				return nil, err
			}
			preamble = timestamp + ":"
		}
		return checkHMAC([]byte(secret), header, signatures(signature, "", hex.DecodeString), preamble)
	}
}
