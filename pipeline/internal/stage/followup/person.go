package followup

// A person is someone who has spoken lately.
type person struct {
	id        hash
	names     names
	bot       bool
	said      [2]hash // their latest messages
	presentMS int64   // a window after the latest

	talk span // with the agent
	// current says that the agent's next words are for them, unless it names
	// someone: it last spoke to them, or they have spoken to it since.
	current  bool
	answered bool // the agent has spoken to them since their last message

	// Since the last exchange:
	unanswered uint8 // their messages that were heard
	crowded    bool  // someone else has spoken
	calledAway bool  // someone else has addressed them
}

// exchange starts or renews the person's talk with the agent.
func (p *person) exchange(m moment) {
	p.talk, p.current = span{m.thread, m.nowMS + m.windowMS}, true
	p.unanswered, p.crowded, p.calledAway = 0, false, false
}

func (p *person) leave(m moment) { p.talk, p.current = span{thread: m.thread}, false }

// awaits reports whether a message of the agent's that names nobody is for p.
// An answer that is owed counts however slow it is, and may open a thread.
func (p *person) awaits(m moment) bool {
	if p.answered {
		return p.current && p.talk.holds(m)
	}
	return p.current && (p.talk.thread == m.thread || p.talk.thread == 0)
}

// drifted reports whether a partner has turned away without naming anyone.
func (p *person) drifted() bool {
	return p.calledAway && !p.answered || p.crowded && p.unanswered >= maxUnanswered
}
