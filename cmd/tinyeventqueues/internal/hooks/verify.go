package hooks

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A verifier checks what it can of a request without its body, and returns the
// check that is left for the body. Its errors wrap [ErrNotAuthentic].
type verifier func(Request) (bodyCheck, error)

type bodyCheck func(body []byte) error

// replayWindow is how far a signed timestamp may be from our clock, either way.
const replayWindow = 5 * time.Minute

func refusef(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNotAuthentic, fmt.Sprintf(format, args...))
}

// signatures returns, decoded, the items of a list that start with prefix. A
// sender that is changing its secret sends one signature for each.
func signatures(list, prefix string, decode func(string) ([]byte, error)) (all [][]byte) {
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ' ' || r == ',' && !strings.Contains(prefix, ",") }) {
		if encoded, ok := strings.CutPrefix(item, prefix); ok {
			if signature, err := decode(encoded); err == nil {
				all = append(all, signature)
			}
		}
	}
	return all
}

// checkHMAC returns the check that one of the signatures that a header offered
// is the HMAC-SHA256 of preamble and the body.
func checkHMAC(key []byte, header string, offered [][]byte, preamble string) (bodyCheck, error) {
	if len(offered) == 0 {
		return nil, refusef("%s is missing or malformed", header)
	}
	return func(body []byte) error {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(preamble))
		mac.Write(body)
		want := mac.Sum(nil)
		if !slices.ContainsFunc(offered, func(signature []byte) bool { return hmac.Equal(signature, want) }) {
			return refusef("%s does not match; check the hook's secret", header)
		}
		return nil
	}, nil
}

// checkToken compares hashes, so that its time does not even show the secret's length.
func checkToken(secret, header, offered string) (bodyCheck, error) {
	if offered == "" {
		return nil, refusef("%s is missing or malformed", header)
	}
	want, got := sha256.Sum256([]byte(secret)), sha256.Sum256([]byte(offered))
	if !hmac.Equal(want[:], got[:]) {
		return nil, refusef("%s does not match; check the hook's secret", header)
	}
	return func([]byte) error { return nil }, nil
}

// checkTimestamp checks a time in Unix seconds against the replay window.
func checkTimestamp(header, seconds string, now time.Time) error {
	sent, err := strconv.ParseUint(seconds, 10, 40)
	if err != nil {
		return refusef("%s is missing or malformed", header)
	}
	return checkAge(header, time.Unix(int64(sent), 0), now, replayWindow)
}

func checkAge(name string, sent, now time.Time, window time.Duration) error {
	if now.Sub(sent).Abs() > window {
		return refusef("%s is more than %.0f s from this server's clock", name, window.Seconds())
	}
	return nil
}
