// Package policy is a valid configuration in the form that the stages consult.
package policy

import (
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy/schedule"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/keywords"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
)

// A Policy never changes. Configure replaces it whole.
type Policy struct {
	config.Pipeline
	Attention config.Attention

	Allowed, Denied, Contacts Senders
	Rules                     []Rule
	Inhibitions               []Inhibition
	// Keywords holds all of salience.keywords, and OwnKeywords those that are not shipped.
	Keywords, OwnKeywords *keywords.Set
	Lexicon               *lexicon.Lexicon
	// OutcomeMS is how long an outcome is kept, and DedupeMS, which is no
	// shorter, how long its event is refused as a duplicate.
	OutcomeMS, DedupeMS int64

	config   config.Config
	zone     *time.Location
	lanes    [work.Slots]Lane
	sources  []Source
	fallback Source
	cadences map[uint64]*Cadence
}

// Lane is the policy of one lane, with that of its queue.
type Lane struct {
	Queue        string
	Concurrency  int
	MaxBacklog   uint64
	MaxAttempts  uint32
	VisibilityMS int64
	Cadence      *Cadence
	quiet        []schedule.Hours
}

// Source is the policy of the sources that one entry matches.
type Source struct {
	Weight                int
	AckLater              bool
	DebounceMS, MaxWaitMS int64
	MaxEvents             int      // zero is unlimited
	Cadence               *Cadence // nil leaves it to the lane
	match                 string
}

// A Cadence is a schedule and a budget that a lane, or the sources of one
// entry, share.
type Cadence struct {
	Key     uint64 // the same in every configuration that has this lane or entry
	Version uint64 // changes with the schedule
	Budget  *config.Budget
	schedule.Schedule
}

// interruptSlots bounds the interrupts in flight, one to a conversation.
const interruptSlots = 64

// New validates cfg and returns its policy.
func New(cfg config.Config) (*Policy, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	cfg = cfg.Clone()
	c := cfg.Pipeline
	queues := map[string]config.Queue{}
	for _, q := range cfg.Queues.Queues {
		queues[q.Name] = q
	}
	p := &Policy{
		config: cfg, Pipeline: c, Attention: cfg.Attention,
		Allowed: newSenders(c.Gate.AllowSenders), Denied: newSenders(c.Gate.DenySenders),
		Contacts: newSenders(c.Salience.KnownContacts), Keywords: keywords.New(c.Salience.Keywords),
		OutcomeMS: work.Wait(c.Ingress.TombstoneTTLMS),
		DedupeMS:  work.Wait(max(c.Ingress.TombstoneTTLMS, queues[c.Ingress.Queue].DedupeWindowMS)),
		fallback:  Source{DebounceMS: work.Wait(c.Coalesce.DebounceMS), MaxWaitMS: work.Wait(c.Coalesce.MaxWaitMS)},
		cadences:  map[uint64]*Cadence{},
	}
	p.Lexicon, p.OwnKeywords = newWords(cfg.Attention.Importance.Words, c.Salience.Keywords)
	// Validate has parsed the zone, the cadences and the hours, so below they
	// cannot fail.
	p.zone, _ = schedule.Zone(cfg.Attention.TimeZone)
	for i, l := range []config.Lane{c.Lanes.Interactive, c.Lanes.Actionable, c.Lanes.Background, c.Lanes.Digest} {
		p.lanes[i] = p.newLane(work.Lane(i), l, queues[l.Queue])
	}
	p.lanes[work.RedrivenSlot] = p.lanes[work.Interactive]
	p.lanes[work.Interrupts] = p.lanes[work.Interactive]
	p.lanes[work.Interrupts].Concurrency, p.lanes[work.Interrupts].quiet = interruptSlots, nil
	for _, s := range c.Sources {
		p.sources = append(p.sources, p.newSource(s))
	}
	p.compileRules()
	return p, nil
}

// Config returns a copy of the configuration that the policy was made from.
func (p *Policy) Config() config.Config { return p.config.Clone() }

func (p *Policy) newLane(lane work.Lane, l config.Lane, q config.Queue) Lane {
	compiled := Lane{
		Queue: l.Queue, Concurrency: int(l.Concurrency), MaxBacklog: l.MaxBacklog,
		MaxAttempts: q.MaxAttempts, VisibilityMS: work.Wait(q.VisibilityMS),
		Cadence: p.newCadence("lane "+string(lane.Name()), l.Cadence, l.Budget),
	}
	for _, quiet := range p.Attention.QuietHours {
		for _, name := range quiet.Lanes {
			if name == lane.Name() {
				hours, _ := schedule.ParseHours(quiet.From, quiet.To, quiet.Days)
				compiled.quiet = append(compiled.quiet, hours)
			}
		}
	}
	return compiled
}

func (p *Policy) newSource(s config.Source) Source {
	source := p.fallback
	source.match, source.Weight, source.AckLater = s.Match, int(s.Weight), s.Ack != config.AckAfterIngest
	if s.Cadence != nil {
		source.Cadence = p.newCadence("source "+s.Match, s.Cadence, s.Budget)
	}
	if c := s.Coalesce; c != nil {
		if c.DebounceMS != nil {
			source.DebounceMS = work.Wait(*c.DebounceMS)
		}
		if c.MaxWaitMS != nil {
			source.MaxWaitMS = work.Wait(*c.MaxWaitMS)
		}
		if c.MaxEvents != nil {
			source.MaxEvents = int(*c.MaxEvents)
		}
	}
	return source
}

func (p *Policy) newCadence(name string, cadence *config.Cadence, budget *config.Budget) *Cadence {
	c := &Cadence{Key: xxh3.HashString(name), Budget: budget}
	if cadence != nil {
		c.Schedule, _ = schedule.Parse(string(*cadence))
	}
	if !c.Instant() {
		c.Version = xxh3.HashString(strings.TrimSpace(string(*cadence)) + " " + p.Attention.TimeZone)
	}
	if p.cadences[c.Key] == nil { // a second entry with the same match is never reached
		p.cadences[c.Key] = c
	}
	return c
}

// Lane returns the policy of a lane or slot.
func (p *Policy) Lane(lane work.Lane) *Lane { return &p.lanes[lane] }

// Source returns the policy of the first entry that matches a source.
func (p *Policy) Source(name string) *Source {
	for i := range p.sources {
		if MatchesSource(p.sources[i].match, name) {
			return &p.sources[i]
		}
	}
	return &p.fallback
}

// Cadence returns the cadence with a key, or nil if there is none now.
func (p *Policy) Cadence(key uint64) *Cadence { return p.cadences[key] }

// IsBorderline reports whether a score is one about which the host is asked.
func (p *Policy) IsBorderline(score int) bool {
	band := p.Salience.Borderline
	return band != nil && score >= int(band.Low) && score < int(band.High)
}

// Zone returns the time zone of ticks, quiet hours and days.
func (p *Policy) Zone() *time.Location { return p.zone }

// Tick returns a cadence's first tick after a wall time, if it has one.
func (p *Policy) Tick(c *Cadence, wall int64) (int64, bool) { return c.Next(wall, p.zone) }

// Quiet reports whether quiet hours hold a lane at a wall time, and until when.
// Other hours may hold it from then.
func (p *Policy) Quiet(lane work.Lane, wall int64) (until int64, quiet bool) {
	for _, hours := range p.lanes[lane].quiet {
		until, quiet = hours.Until(wall, p.zone)
		if quiet {
			break
		}
	}
	return until, quiet
}
