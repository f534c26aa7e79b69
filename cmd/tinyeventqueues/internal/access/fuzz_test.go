package access

import (
	"net/http"
	"testing"
)

func FuzzAnotherServersCredentials(f *testing.F) {
	guard := NewGuard("7QZ4-the-token-of-this-server-X2LM")
	f.Add("another token")
	f.Add("4102444800.c2lnbmF0dXJl")
	f.Fuzz(func(t *testing.T, credential string) {
		if guard.Allows(bearing(http.MethodPost, "/v1/Stats", credential)) {
			t.Errorf("%q is let in", credential)
		}
	})
}
