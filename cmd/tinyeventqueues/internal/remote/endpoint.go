// Package remote reaches an agent or a classifier over HTTP.
//
// A URL may hold a secret, and an answer may quote the request. Errors are logged
// and stored, so those of this package hold nothing from either.
package remote

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/version"
)

const (
	// maxAnswerBytes is how much of an answer's body is read.
	maxAnswerBytes = 1 << 20
	// maxIdleConnections is above the sum of the shipped lanes' concurrency.
	maxIdleConnections = 64
)

// An endpoint is a URL to which JSON is posted.
type endpoint struct {
	url    *url.URL
	header http.Header
	client *http.Client
}

func newEndpoint(address string, extra http.Header) (endpoint, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return endpoint{}, errors.New("must be a whole URL that starts with http:// or https://")
	}
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"tinyeventqueues/" + version.Version}}
	maps.Copy(header, extra)

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = maxIdleConnections
	client := &http.Client{
		Transport: transport,
		// A redirect would take the text and the credentials somewhere that the user did not name.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return endpoint{url: parsed, header: header, client: client}, nil
}

// A response is an answer that has been read.
type response struct {
	code   int
	header http.Header
	body   []byte // as much as arrived, up to maxAnswerBytes
}

func (r response) succeeded() bool { return r.code >= 200 && r.code <= 299 }

// status uses the standard's words for the code, since the server's own could be anything.
func (r response) status() string {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", r.code, http.StatusText(r.code)))
	if r.code >= 300 && r.code <= 399 {
		status += ", and redirects are not followed"
	}
	return status
}

func (e endpoint) post(ctx context.Context, header http.Header, body []byte) (response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return response{}, withoutText(ctx, err)
	}
	maps.Copy(request.Header, e.header)
	maps.Copy(request.Header, header)
	answer, err := e.client.Do(request)
	if err != nil {
		return response{}, withoutText(ctx, err)
	}
	defer answer.Body.Close()
	// The status is the answer. It stands even if the body then breaks off.
	text, _ := io.ReadAll(io.LimitReader(answer.Body, maxAnswerBytes))
	return response{code: answer.StatusCode, header: answer.Header, body: text}, nil
}

// withoutText returns the cause of a failed request, if it is of a kind that quotes nothing.
func withoutText(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return cause
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return cause
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return http.ErrSchemeMismatch
	}
	return errors.New("the connection ended without an HTTP answer")
}
