package event

import "context"

// A Host does the work. Deliver is called from many goroutines at once, but
// for one turn of a thread at a time. Its context ends after the lane's
// visibility_ms, or when the pipeline closes. An error or a panic counts as an
// answer of retry, except for pipeline.ErrNoHost. A host that is merely busy should answer
// retry with AfterMS above zero, which spends no attempt.
type Host interface {
	Deliver(ctx context.Context, turn Turn) (Answer, error)
}

// A Classifier is a [Host] that also judges events whose score is borderline, and,
// while it is idle, those unlike any that it has judged. The pipeline learns from each class.
// If it fails, or takes over 30 seconds, the score decides.
type Classifier interface {
	Classify(ctx context.Context, e Event, score uint32) (Class, error)
}
