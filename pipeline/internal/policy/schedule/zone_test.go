package schedule

import (
	"testing"
	"time"
)

func TestUTCMayBeWrittenInAnyLetterCase(t *testing.T) {
	for _, name := range []string{"UTC", "utc", "Utc"} {
		if got, err := Zone(name); got != time.UTC || err != nil {
			t.Errorf("Zone(%q) = %v, %v", name, got, err)
		}
	}
}
