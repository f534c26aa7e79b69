package remote

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// secretPrefix starts a secret of Standard Webhooks. The rest is the key, in Base64.
const secretPrefix = "whsec_"

// A Signer holds the keys with which deliveries are signed. With none, it signs nothing.
type Signer [][]byte

// NewSigner reads one or more Standard Webhooks secrets, with spaces between them.
// Any other text is itself the key.
func NewSigner(secrets string) (Signer, error) {
	secrets = strings.TrimSpace(secrets)
	if secrets != "" && !strings.HasPrefix(secrets, secretPrefix) {
		return Signer{[]byte(secrets)}, nil
	}
	var keys Signer
	for secret := range strings.FieldsSeq(secrets) {
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(secret, secretPrefix), "="))
		if err != nil || len(key) == 0 {
			return nil, errors.New(`what follows "whsec_" must be a key in Base64`)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// messageID is the same on every attempt at a turn. It is a hash, because a turn's id
// holds senders' text, and may hold the dot that separates the signed parts.
func messageID(turnID string) string {
	hash := sha256.Sum256([]byte(turnID))
	return "msg_" + hex.EncodeToString(hash[:16])
}

// headers returns the headers of Standard Webhooks for a body.
func (s Signer) headers(id string, now time.Time, body []byte) http.Header {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	header := http.Header{"Webhook-Id": {id}, "Webhook-Timestamp": {timestamp}}
	var signatures []string
	for _, key := range s {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(id + "." + timestamp + "."))
		mac.Write(body)
		signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	if len(signatures) > 0 {
		header.Set("Webhook-Signature", strings.Join(signatures, " "))
	}
	return header
}
