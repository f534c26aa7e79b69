package config

import "slices"

// Clone returns a copy of c that shares no memory with it.
func (c Config) Clone() Config {
	c.Pipeline.unshare()
	c.Attention.unshare()
	unshareList(&c.Queues.Queues)
	return c
}

func (p *Pipeline) unshare() {
	for _, lane := range p.Lanes.list() {
		unshare(&lane.Cadence)
		unshare(&lane.Budget)
	}
	unshareList(&p.Sources)
	for i := range p.Sources {
		source := &p.Sources[i]
		unshare(&source.Cadence)
		unshare(&source.Budget)
		unshare(&source.Coalesce)
		if c := source.Coalesce; c != nil {
			unshare(&c.DebounceMS, &c.MaxWaitMS)
			unshare(&c.MaxEvents)
		}
	}
	limits := &p.Gate.RateLimits
	unshare(&limits.PerSender, &limits.PerConversation, &limits.PerSource)
	unshare(&p.Salience.Borderline)
	unshareList(&p.Gate.AllowSenders, &p.Gate.DenySenders, &p.Coalesce.ControlPrefixes,
		&p.Salience.Keywords, &p.Salience.KnownContacts)
}

func (a *Attention) unshare() {
	a.Importance.Words.unshare()
	unshareList(&a.Interrupts.Commands)
	unshareList(&a.QuietHours)
	for i := range a.QuietHours {
		unshareList(&a.QuietHours[i].Lanes)
		unshareList(&a.QuietHours[i].Days)
	}
	a.unshareRules()
	unshareList(&a.Composio)
	for i := range a.Composio {
		unshareList(&a.Composio[i].Text)
	}
}

// unshare points each field that is not nil at a copy of its value.
func unshare[T any](fields ...**T) {
	for _, field := range fields {
		if *field != nil {
			*field = new(**field)
		}
	}
}

func unshareList[T any](fields ...*[]T) {
	for _, field := range fields {
		*field = slices.Clone(*field)
	}
}
