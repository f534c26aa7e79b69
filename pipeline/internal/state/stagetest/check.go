package stagetest

import (
	"encoding/hex"
	"reflect"
	"strings"
	"testing"
)

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal stops the test unless got is deeply equal to want.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s = %+v, want %+v", what, got, want)
	}
}

// Hex returns the bytes given in hexadecimal, with any spacing.
func Hex(t testing.TB, digits string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.Join(strings.Fields(digits), ""))
	Must(t, err)
	return data
}

// Format stops the test unless stored is the bytes given as for [Hex]. Once
// released, those are bytes that every later release has to read.
func Format(t testing.TB, stored []byte, digits string) {
	t.Helper()
	Equal(t, "the stored form", hex.EncodeToString(stored), hex.EncodeToString(Hex(t, digits)))
}
