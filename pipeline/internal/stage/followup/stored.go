package followup

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"

// Fields visits the stored form of t.
func (t *Talk) Fields(c *record.Coder) {
	record.Int(c, &t.lastMS)
	t.agent.fields(c)
	for i := range t.said {
		record.Uint(c, &t.said[i])
	}
	for i := range t.invited {
		record.Uint(c, &t.invited[i].name)
		t.invited[i].talk.fields(c)
	}
	t.remark.fields(c)
	record.Uint(c, &t.remarkLeft)
	record.Slice(c, &t.people, func(p *person) { p.fields(c) })
	if len(t.people) > maxPeople {
		c.Require(false)
		t.people = nil
	}
}

func (p *person) fields(c *record.Coder) {
	record.Uint(c, &p.id)
	p.names.fields(c)
	record.Bool(c, &p.bot)
	for i := range p.said {
		record.Uint(c, &p.said[i])
	}
	record.Int(c, &p.presentMS)
	p.talk.fields(c)
	record.Bool(c, &p.current)
	record.Bool(c, &p.answered)
	record.Uint(c, &p.unanswered)
	record.Bool(c, &p.crowded)
	record.Bool(c, &p.calledAway)
}

func (n *names) fields(c *record.Coder) {
	record.Uint(c, &n.id)
	record.Uint(c, &n.given)
	record.Uint(c, &n.start)
}

func (s *span) fields(c *record.Coder) {
	record.Uint(c, &s.thread)
	record.Int(c, &s.untilMS)
}
