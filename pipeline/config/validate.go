package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy/schedule"
)

// Validate holds c to the rules of the three files, and checks that the queues
// which c.Pipeline names are declared in c.Queues. It fills in no defaults.
func (c Config) Validate() error {
	return cmp.Or(
		pipelineFormat.validate(c.Pipeline),
		queuesFormat.validate(c.Queues),
		attentionFormat.validate(c.Attention),
		c.checkDeclared(),
		c.checkVisibility(),
	)
}

// validate reads v as a file, so that both meet the same rules.
func (f format[T]) validate(v T) error {
	data, err := json.Marshal(v)
	if err == nil {
		_, err = f.parse(data)
	}
	return err
}

func (c Config) checkDeclared() error {
	for _, role := range c.Pipeline.roles() {
		if c.Queues.index(role.queue) < 0 {
			return pipelineFormat.wrap(fmt.Errorf("%s: queue %.70q is not declared in the queue manifest", role.path, role.queue))
		}
	}
	return nil
}

func (c Config) checkVisibility() error {
	for _, role := range c.Pipeline.roles() {
		if i := c.Queues.index(role.queue); i >= 0 && c.Queues.Queues[i].VisibilityMS == 0 {
			return queuesFormat.wrap(fmt.Errorf("queues[%d].visibility_ms: is required, because %s names this queue", i, role.path))
		}
	}
	return nil
}

// A role is a key of pipeline.json that names a queue.
type role struct{ path, queue string }

func (p *Pipeline) roles() []role {
	roles := []role{{"ingress.queue", p.Ingress.Queue}, {"dead_letter.queue", p.DeadLetter.Queue}}
	for _, lane := range p.Lanes.list() {
		roles = append(roles, role{lane.path + ".queue", lane.Queue})
	}
	return roles
}

type laneAt struct {
	path string
	*Lane
}

func (l *Lanes) list() []laneAt {
	return []laneAt{
		{"lanes.interactive", &l.Interactive}, {"lanes.actionable", &l.Actionable},
		{"lanes.background", &l.Background}, {"lanes.digest", &l.Digest},
	}
}

func (p *Pipeline) check() error {
	users := map[string]string{}
	for _, role := range p.roles() {
		if first, taken := users[role.queue]; taken {
			return fmt.Errorf("%s: queue %.70q is already used by %s", role.path, role.queue, first)
		}
		users[role.queue] = role.path
	}
	for _, lane := range p.Lanes.list() {
		if _, err := lane.Cadence.schedule(); err != nil {
			return fmt.Errorf("%s.cadence: %w", lane.path, err)
		}
	}
	for i, source := range p.Sources {
		if err := checkMatch(source.Match); err != nil {
			return fmt.Errorf("sources[%d].match: %w", i, err)
		}
		if _, err := source.Cadence.schedule(); err != nil {
			return fmt.Errorf("sources[%d].cadence: %w", i, err)
		}
	}
	switch t, b, d := p.Salience.Thresholds, p.Salience.Borderline, p.Dispatch; {
	case t.Actionable > t.Interactive:
		return fmt.Errorf("salience.thresholds.actionable: must be at most interactive (%d), not %d", t.Interactive, t.Actionable)
	case t.Background > t.Actionable:
		return fmt.Errorf("salience.thresholds.background: must be at most actionable (%d), not %d", t.Actionable, t.Background)
	case b != nil && b.High <= b.Low:
		return fmt.Errorf("salience.borderline.high: must be above low (%d), not %d", b.Low, b.High)
	case d.BackoffMaxMS < d.BackoffBaseMS:
		return fmt.Errorf("dispatch.backoff_max_ms: must be at least backoff_base_ms (%d), not %d", d.BackoffBaseMS, d.BackoffMaxMS)
	}
	return nil
}

// schedule parses c. A nil cadence is instant.
func (c *Cadence) schedule() (schedule.Schedule, error) {
	if c == nil {
		return schedule.Schedule{}, nil
	}
	return schedule.Parse(string(*c))
}

func checkMatch(pattern string) error {
	if strings.Contains(strings.TrimSuffix(pattern, "*"), "*") {
		return fmt.Errorf("%.70q may have a * only at its end", pattern)
	}
	return nil
}

var queueName = regexp.MustCompile(`^[a-z0-9._-]{1,64}$`)

func (q *Queues) check() error {
	declared := map[string]int{}
	for i, queue := range q.Queues {
		if !queueName.MatchString(queue.Name) {
			return fmt.Errorf("queues[%d].name: must be 1 to 64 of a-z, 0-9, '.', '_' and '-', not %.70q", i, queue.Name)
		}
		if first, taken := declared[queue.Name]; taken {
			return fmt.Errorf("queues[%d].name: %q is already declared by queues[%d]", i, queue.Name, first)
		}
		declared[queue.Name] = i
	}
	return nil
}

func (q *Queues) index(name string) int {
	return slices.IndexFunc(q.Queues, func(queue Queue) bool { return queue.Name == name })
}

func (a *Attention) check() error {
	if _, err := schedule.Zone(a.TimeZone); err != nil {
		return fmt.Errorf("time_zone: %w", err)
	}
	for i, quiet := range a.QuietHours {
		if _, err := schedule.ParseHours(quiet.From, quiet.To, quiet.Days); err != nil {
			return fmt.Errorf("quiet_hours[%d]: %w", i, err)
		}
	}
	for i, mapping := range a.Composio {
		if err := checkMatch(mapping.Match); err != nil {
			return fmt.Errorf("composio[%d].match: %w", i, err)
		}
	}
	return a.checkRules()
}
