package pipeline_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAMailboxThatAnswersEveryMailIsCutOff(t *testing.T) {
	f := &feed{T: t}
	for i := range 60 {
		f.post(time.Duration(i)*30*time.Second, "composio", "composio:gmail", fmt.Sprintf(
			`{"type": "GMAIL_NEW_GMAIL_MESSAGE", "data": {"message_id": "m%d", "thread_id": "t%d", "sender": "noreply@parcel.example",
			"label_ids": ["INBOX"], "subject": "%sYour parcel", "message_text": "Can you confirm your order number?"}}`,
			i, i, strings.Repeat("Auto: Re: ", i)))
	}
	if fates, turns := f.replay(); turns < 1 || turns > 11 || strings.Contains(fates, "?") {
		t.Errorf("%d turns, with the fates %s", turns, fates)
	}
}
