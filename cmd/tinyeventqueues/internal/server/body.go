package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"
)

// maxBodyBytes is the size of the largest webhook that GitHub sends.
const maxBodyBytes = 25 << 20

// placeWait is how long a body waits for a place in its size class.
const placeWait = 10 * time.Second

var (
	errTooLarge = refusal{http.StatusRequestEntityTooLarge, "the body is over the limit of 25 MiB"}
	errTooSlow  = refusal{http.StatusRequestTimeout, "the body came too slowly"}
	errCutShort = refusal{http.StatusBadRequest, "the body is incomplete"}
	errNoPlace  = refusal{http.StatusServiceUnavailable, "too many requests of this size are in progress"}
)

// A sizeClass bounds how many bodies of up to some size are in memory at once.
type sizeClass struct {
	maxBytes int64
	readTime time.Duration // for the bytes beyond the class before
	places   chan struct{}
}

// A bodyReader reads bodies in bounded memory and time. A signature can be checked
// only once its body has been read, so anyone can make the server hold one. A body
// moves up a class only when it has filled the one before. So a sender must really
// send bytes to take room, and large bodies never delay the usual small ones.
type bodyReader []sizeClass

func newBodyReader() bodyReader {
	return bodyReader{
		{maxBytes: 64 << 10, readTime: 5 * time.Second, places: make(chan struct{}, 2*maxConnections)},
		{maxBytes: 1 << 20, readTime: 5 * time.Second, places: make(chan struct{}, 32)},
		{maxBytes: maxBodyBytes, readTime: 20 * time.Second, places: make(chan struct{}, 2)},
	}
}

// read calls use with the request's body, which counts against the bounds until use returns.
func (b bodyReader) read(w http.ResponseWriter, r *http.Request, use func(body []byte) error) error {
	switch {
	case r.ContentLength > maxBodyBytes:
		return errTooLarge
	case r.ContentLength == 0:
		return use(nil)
	}
	var body bytes.Buffer
	for _, class := range b {
		select {
		case class.places <- struct{}{}:
			defer func() { <-class.places }()
		case <-time.After(placeWait):
			return errNoPlace
		case <-r.Context().Done():
			return errNoPlace
		}
		if err := class.fill(&body, w, r); err != nil {
			return err
		}
		if int64(body.Len()) <= class.maxBytes {
			return use(body.Bytes())
		}
	}
	return errTooLarge
}

// fill reads to the end of the body, or until it has one byte too many for the class.
func (c sizeClass) fill(body *bytes.Buffer, w http.ResponseWriter, r *http.Request) error {
	// net/http lifts the deadline at the end of the body. One that is set later would cancel the request.
	if int64(body.Len()) == r.ContentLength {
		return nil
	}
	if err := http.NewResponseController(w).SetReadDeadline(time.Now().Add(c.readTime)); err != nil {
		return err
	}
	if r.ContentLength > 0 {
		body.Grow(int(min(r.ContentLength, c.maxBytes+1)) - body.Len() + bytes.MinRead)
	}
	_, err := body.ReadFrom(io.LimitReader(r.Body, c.maxBytes+1-int64(body.Len())))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errTooSlow
	case err != nil:
		return errCutShort
	}
	return nil
}
