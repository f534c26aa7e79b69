package ledger

// ExpireLimit is the most outcomes that one call of Expire forgets.
const ExpireLimit = sweepLimit * blockEntries

// Retention says how long outcomes and keys are kept, and how many at most.
type Retention struct {
	OutcomeMS, KeyMS int64
	Limit            uint64
}

// Expire forgets what is too old or too many, as far as one commit allows. It
// counts the outcomes that went, and reports whether anything did.
func (l *Ledger) Expire(r Retention, now int64) (outcomes uint64, changed bool) {
	m, before := l.marks, *l.marks
	excess := func(number uint64) bool { return m.Next-number > min(r.Limit, maxRemembered) }
	for ; m.Outcomes < m.Next && m.Outcomes-before.Outcomes < ExpireLimit; m.Outcomes++ {
		e := l.entry(m.Outcomes)
		young := now-e.at < r.OutcomeMS
		if young && e.ending != lost && !excess(m.Outcomes) {
			break
		}
		if young || e.ending == lost {
			m.Forgotten++
		}
		l.count(e.source, e.ending, -1)
	}
	for m.Keys < m.Outcomes && m.Keys-before.Keys < ExpireLimit {
		e := l.entry(m.Keys)
		if now-e.at < r.KeyMS && e.ending != lost && !excess(m.Keys) {
			break
		}
		l.index.Delete(e.key, uint32(m.Keys))
		m.Keys++
		if m.Keys%blockEntries == 0 {
			if l.blocks[0].stored {
				l.pool.Retire(l.blocks[0].slot)
			}
			l.blocks[0], l.blocks = nil, l.blocks[1:]
		}
	}
	return m.Outcomes - before.Outcomes, *m != before
}

// Expired counts the outcomes that went at the end of their time, and those that were
// forgotten early or lost to damage.
func (l *Ledger) Expired() (expired, forgotten uint64) {
	return l.marks.Outcomes - l.marks.Forgotten, l.marks.Forgotten + l.lost
}
