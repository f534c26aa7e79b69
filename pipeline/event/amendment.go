package event

// MayAmend reports whether e, which is an edit or a delete, counts for a message
// of the sender with that id.
func (e *Event) MayAmend(author string) bool {
	return e.Sender.ID == author || e.Kind == KindDelete && e.Sender.ID == UnknownSender
}
