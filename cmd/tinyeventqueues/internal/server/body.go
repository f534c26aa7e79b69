package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"
)

const (
	// maxBodyBytes is the size of the largest webhook that GitHub sends.
	maxBodyBytes = 25 << 20
	// pieceBytes is how much of a body is read at a time. Most bodies are one piece.
	pieceBytes = 64 << 10
	// The time for a body's first piece, and for all of the rest.
	firstPieceTime = 5 * time.Second
	restTime       = 25 * time.Second
	// Parsing takes many times a body's size, so few bodies above hugeBytes are used at once.
	hugeBytes, maxHugeInUse = 1 << 20, 2
)

var (
	errTooLarge = refusal{http.StatusRequestEntityTooLarge, "the body is over the limit of 25 MiB"}
	errTooSlow  = refusal{http.StatusRequestTimeout, "the body came too slowly"}
	errCutShort = refusal{http.StatusBadRequest, "the body is incomplete"}
	errNoRoom   = refusal{http.StatusServiceUnavailable, "too many large requests are in progress"}
)

// A bodyReader reads bodies in bounded memory and time. A signature can be checked
// only once its body has been read, so anyone can make the server hold one. The limit
// on connections bounds the first pieces, so a small body never waits. Later pieces
// share one [bodyMemory], where a sender must really send bytes to take room.
type bodyReader struct {
	memory    bodyMemory
	hugeInUse chan struct{}
}

func newBodyReader() *bodyReader {
	return &bodyReader{hugeInUse: make(chan struct{}, maxHugeInUse)}
}

// read calls use with the request's body, which counts against the bounds until use returns.
func (b *bodyReader) read(w http.ResponseWriter, r *http.Request, use func(body []byte) error) error {
	switch {
	case r.ContentLength > maxBodyBytes:
		return errTooLarge
	case r.ContentLength == 0:
		return use(nil)
	}
	connection := http.NewResponseController(w)
	if err := connection.SetReadDeadline(time.Now().Add(firstPieceTime)); err != nil {
		return err
	}
	first, isLast, err := readPiece(r, 0)
	if err != nil {
		return err
	}
	if isLast {
		return use(first)
	}

	if err := connection.SetReadDeadline(time.Now().Add(restTime)); err != nil {
		return err
	}
	// A deadline that has passed ends the read in progress. It fails only on a closed connection.
	share := b.memory.join(func() { _ = connection.SetReadDeadline(time.Now()) })
	defer share.leave()
	pieces, size, err := readRest(r, first, share)
	if evicted := share.endReading(); evicted {
		return errNoRoom
	}
	if err != nil {
		return err
	}
	if size > hugeBytes {
		b.hugeInUse <- struct{}{} // A forgery holds its place only while its signature is checked.
		defer func() { <-b.hugeInUse }()
	}
	return use(bytes.Join(pieces, nil))
}

// readRest returns all the pieces of a body that begins with first, and their total size.
func readRest(r *http.Request, first []byte, share *bodyShare) (pieces [][]byte, size int, err error) {
	pieces, size = [][]byte{first}, len(first)
	for {
		if err := share.grow(r.Context(), pieceBytes); err != nil {
			return nil, 0, err
		}
		piece, isLast, err := readPiece(r, size)
		pieces, size = append(pieces, piece), size+len(piece)
		switch {
		case err != nil:
			return nil, 0, err
		case size > maxBodyBytes:
			return nil, 0, errTooLarge
		case isLast:
			return pieces, size, nil
		}
	}
}

// readPiece reads the piece that follows the first offset bytes of a body.
func readPiece(r *http.Request, offset int) (piece []byte, isLast bool, err error) {
	want := min(pieceBytes, maxBodyBytes+1-offset)
	if r.ContentLength > 0 {
		want = min(want, int(r.ContentLength)-offset)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, want+bytes.MinRead))
	n, err := buffer.ReadFrom(io.LimitReader(r.Body, int64(want)))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, false, errTooSlow
	case err != nil:
		return nil, false, errCutShort
	}
	return buffer.Bytes(), int(n) < want || int64(offset)+n == r.ContentLength, nil
}
