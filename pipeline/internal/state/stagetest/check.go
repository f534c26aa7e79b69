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

// Format stops the test unless stored is the bytes that format 1 has, which are
// given in hexadecimal with any spacing. Every later release has to read them.
func Format(t testing.TB, stored []byte, format1 string) {
	t.Helper()
	Equal(t, "the stored form", hex.EncodeToString(stored), strings.Join(strings.Fields(format1), ""))
}
