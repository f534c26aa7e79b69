package normalize

import "testing"

func TestMailSenderReadsEachFormOfTheFromHeader(t *testing.T) {
	for header, name := range map[string]string{
		`Al@x.example`:                       "",
		`al@x.example (Al)`:                  "Al",
		`Lee, Al <al@x.example>`:             "Lee, Al",
		`"Al \"Ace\"" <al@x.example>`:        `Al "Ace"`,
		`=?utf-8?q?=C3=85l?= <al@x.example>`: "Ål",
	} {
		if got := mailSender(header); got.ID != "al@x.example" || got.Display != name {
			t.Errorf("%s: got %+v", header, got)
		}
	}
}
