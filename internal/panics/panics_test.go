package panics

import (
	"io"
	"testing"
)

func TestCall(t *testing.T) {
	for want, f := range map[string]func() error{
		"EOF":                                    func() error { return io.EOF },
		"internal error: a panic of type string": func() error { panic("s3cr3t") },
	} {
		err := Call(f)
		if err == nil || err.Error() != want {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}
