package config

import (
	"fmt"
	"slices"
	"strings"
)

// Warnings lists the settings of a valid configuration that have no effect, or
// not the one that they seem to have. Each has the form
// "<file's label>: <JSON path>: <why>", like an error. The wording may change.
func (c Config) Warnings() []string {
	pipeline := warnings{label: pipelineFormat.label}
	pipeline.when(c.Pipeline.Ingress.BatchSize != shipped().Pipeline.Ingress.BatchSize,
		"ingress.batch_size", "has no effect, because the store's limits size each step")
	pipeline.lanes(&c.Pipeline.Lanes)
	pipeline.sources(c.Pipeline.Sources)
	pipeline.gate(&c.Pipeline.Gate)
	pipeline.salience(&c.Pipeline.Salience)
	pipeline.when(c.Pipeline.Coalesce.DebounceMS > c.Pipeline.Coalesce.MaxWaitMS,
		"coalesce.debounce_ms", "is above max_wait_ms, which therefore always ends the wait")
	pipeline.when(c.Pipeline.Dispatch.GapTimeoutMS != shipped().Pipeline.Dispatch.GapTimeoutMS,
		"dispatch.gap_timeout_ms", "has no effect, because no turn is ever lost from a sequence")

	queues := warnings{label: queuesFormat.label}
	queues.queues(c.Queues.Queues, &c.Pipeline)

	attention := warnings{label: attentionFormat.label}
	attention.attention(&c.Attention)
	attention.rules(&c.Attention)
	attention.when(c.Attention.TimeZone != shipped().Attention.TimeZone && len(c.Attention.QuietHours) == 0 &&
		!c.Pipeline.hasCron() && c.Attention.Budget == DailyBudget{},
		"time_zone", "has no effect on delivery without quiet hours, a cron cadence or a budget")
	return slices.Concat(pipeline.list, queues.list, attention.list)
}

// warnings gathers those of one file.
type warnings struct {
	label string
	list  []string
}

func (w *warnings) when(condition bool, path, why string) {
	if condition {
		w.list = append(w.list, w.label+": "+path+": "+why)
	}
}

func (w *warnings) lanes(lanes *Lanes) {
	for _, lane := range lanes.list() {
		if lane.Lane != &lanes.Digest {
			w.cadence(lane.path, lane.Cadence)
			continue
		}
		const why = "has no effect on this lane; digest.max_items and digest.max_wait_ms release digests"
		w.when(lane.Cadence != nil, lane.path+".cadence", why)
		w.when(lane.Budget != nil, lane.path+".budget", why)
		w.when(lane.MaxBacklog != shipped().Pipeline.Lanes.Digest.MaxBacklog, lane.path+".max_backlog", why)
	}
}

func (w *warnings) cadence(path string, cadence *Cadence) {
	s, _ := cadence.schedule() // an invalid one is left instant
	_, ticks := s.Next(0, nil)
	w.when(!s.Instant() && !ticks, path+".cadence", "matches no date, so its work is released at once")
}

func (w *warnings) sources(sources []Source) {
	var patterns []string
	for i, source := range sources {
		path := fmt.Sprintf("sources[%d]", i)
		w.shadowed("sources", patterns, source.Match)
		patterns = append(patterns, source.Match)
		w.cadence(path, source.Cadence)
		w.when(source.Budget != nil && source.Cadence == nil,
			path+".budget", `has no effect without a cadence; add "cadence": "instant"`)
	}
}

// shadowed warns of the entry that follows the earlier ones of a list, if one of
// them matches all that it does.
func (w *warnings) shadowed(list string, earlier []string, pattern string) {
	first := slices.IndexFunc(earlier, func(other string) bool {
		prefix, open := strings.CutSuffix(other, "*")
		return other == pattern || open && strings.HasPrefix(pattern, prefix)
	})
	w.when(first >= 0, fmt.Sprintf("%s[%d]", list, len(earlier)),
		fmt.Sprintf("is never reached, because %s[%d] matches first", list, first))
}

func (w *warnings) gate(gate *Gate) {
	w.when(!gate.DirectMessages && !gate.Groups, "gate", "drops every event, because direct_messages and groups are both false")
	for i, sender := range gate.AllowSenders {
		w.when(slices.Contains(gate.DenySenders, sender),
			fmt.Sprintf("gate.allow_senders[%d]", i), "is also in deny_senders, which wins")
	}
}

func (w *warnings) salience(s *Salience) {
	w.when(len(s.KnownContacts) > 0 && s.Weights.KnownContact == 0,
		"salience.known_contacts", "has no effect while weights.known_contact is 0")
	w.when(s.Borderline != nil && s.Borderline.BudgetPerHour == 0,
		"salience.borderline", "has no effect while budget_per_hour is 0")
}

func (w *warnings) queues(queues []Queue, p *Pipeline) {
	roles, usual := p.roles(), shipped()
	usualWindow := usual.Queues.Queues[usual.Queues.index(usual.Pipeline.Ingress.Queue)].DedupeWindowMS
	for i, queue := range queues {
		path, window := fmt.Sprintf("queues[%d]", i), queue.DedupeWindowMS
		w.when(!slices.ContainsFunc(roles, func(r role) bool { return r.queue == queue.Name }),
			path, fmt.Sprintf("has no effect, because the pipeline config does not name %q", queue.Name))
		w.when(queue.Name == p.Ingress.Queue && window != 0 && window != usualWindow && window < p.Ingress.TombstoneTTLMS,
			path+".dedupe_window_ms", "has no effect while it is shorter than ingress.tombstone_ttl_ms")
	}
}

func (w *warnings) attention(a *Attention) {
	usual := shipped().Attention
	w.when(a.BotTurns.Max == 0 && a.BotTurns.ResetMS != usual.BotTurns.ResetMS,
		"bot_turns.reset_ms", "has no effect while max is 0")
	w.when(a.Reserve.Capacity == 0 && a.Reserve.RefillPerHour != usual.Reserve.RefillPerHour,
		"reserve.refill_per_hour", "has no effect while capacity is 0")
	w.when(!a.FollowUps.Enabled && a.FollowUps.WindowMS != usual.FollowUps.WindowMS,
		"follow_ups.window_ms", "has no effect while enabled is false")
	var patterns []string
	for _, mapping := range a.Composio {
		pattern := strings.ToUpper(mapping.Match)
		w.shadowed("composio", patterns, pattern)
		patterns = append(patterns, pattern)
	}
}

func (p *Pipeline) hasCron() bool {
	isCron := func(c *Cadence) bool { return c != nil && strings.Contains(string(*c), "cron") }
	return slices.ContainsFunc(p.Lanes.list(), func(l laneAt) bool { return isCron(l.Cadence) }) ||
		slices.ContainsFunc(p.Sources, func(s Source) bool { return isCron(s.Cadence) })
}
