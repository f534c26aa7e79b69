package service

import (
	"strings"
	"testing"
)

func TestAPanicWhileTheStoreOpensIsAnError(t *testing.T) {
	s, err := New(nil, func(string) string { return "" }, nil)
	if err != nil {
		t.Fatal(err)
	}
	s.life = t.Context()
	// Without a peer, asking for the host's storage panics.
	if _, err := s.opened(); err == nil || !strings.Contains(err.Error(), "a panic of type") {
		t.Errorf("got %v", err)
	}
}
