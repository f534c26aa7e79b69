package exit

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestCode(t *testing.T) {
	wrapped := fmt.Errorf("read: %w", Usage(io.EOF))
	if got := [...]int{Code(nil), Code(Usage(nil)), Code(io.EOF), Code(wrapped)}; got != [...]int{0, 0, 1, 2} {
		t.Errorf("got %v", got)
	}
	if !errors.Is(wrapped, io.EOF) || wrapped.Error() != "read: EOF" {
		t.Errorf("Usage changed the error to %q", wrapped)
	}
}
