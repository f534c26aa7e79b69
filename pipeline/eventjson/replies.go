package eventjson

import (
	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var (
	statuses = []event.Status{event.StatusAccepted, event.StatusRetry, event.StatusRejected}
	classes  = []event.Class{event.ClassNoise, event.ClassFYI, event.ClassActionable, event.ClassUrgent}

	needsStatus, needsDetail, needsClass = requiring("status"), requiring("detail"), requiring("class")
)

// DecodeAnswer decodes the host's reply to Deliver. The error is an [*Error].
//
// The status decides which other field is read. The rest are unknown fields for
// that status, and so may hold anything.
func DecodeAnswer(reply []byte) (event.Answer, error) {
	answer, err := decodeStatus(reply)
	if err == nil {
		answer.Feedback = FeedbackInAnswer(reply)
	}
	return answer, err
}

// FeedbackInAnswer returns the feedback that an agent's answer to a turn carries, if any.
//
// Bad feedback does not undo the answer, or an accepted turn would be sent again. It
// is decoded as one item that names no event, which the pipeline reports in its log.
func FeedbackInAnswer(reply []byte) []event.Feedback {
	if gjson.GetBytes(reply, "feedback").Type == gjson.Null {
		return nil
	}
	feedback, err := DecodeFeedback(reply)
	if err != nil {
		return []event.Feedback{{}}
	}
	return feedback
}

func decodeStatus(reply []byte) (event.Answer, error) {
	head, err := jsonobject.DecodeUnder[struct {
		Status event.Status `json:"status"`
	}](needsStatus, reply, fromPrograms)
	if err != nil {
		return event.Answer{}, err
	}
	switch head.Status {
	case event.StatusRetry:
		retry, err := jsonobject.DecodeUnder[struct {
			AfterMS *uint64 `json:"after_ms"`
		}](needsStatus, reply, fromPrograms)
		return event.Answer{Status: head.Status, AfterMS: retry.AfterMS}, err
	case event.StatusRejected:
		rejection, err := jsonobject.DecodeUnder[struct {
			Detail string `json:"detail"`
		}](needsDetail, reply, fromPrograms)
		return event.Answer{Status: head.Status, Detail: rejection.Detail}, err
	}
	return event.Answer{Status: head.Status}, oneOf("status", head.Status, statuses)
}

// DecodeClass decodes the host's reply to ClassifySalience. The error is an [*Error].
func DecodeClass(reply []byte) (event.Class, error) {
	decoded, err := jsonobject.DecodeUnder[struct {
		Class event.Class `json:"class"`
	}](needsClass, reply, fromPrograms)
	if err != nil {
		return "", err
	}
	return decoded.Class, oneOf("class", decoded.Class, classes)
}
