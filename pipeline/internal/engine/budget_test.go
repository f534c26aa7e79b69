package engine

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/tokencount"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const hourMS = 3_600_000

// A budgetRig has a host that accepts every turn, and counts what it is given.
type budgetRig struct {
	*rig
	random *rand.Rand
	sent   int
	// capped counts the turns that a budget applies to, by date in Tokyo.
	capped map[string]event.Cost
}

func newBudgetRig(t *testing.T, budget config.DailyBudget) *budgetRig {
	r := newRig(t, func(c *config.Config) { c.Attention.Budget, c.Attention.TimeZone = budget, "Asia/Tokyo" })
	r.wall = time.Date(2031, 1, 5, 15, 0, 0, 0, time.UTC).UnixMilli() // midnight in Tokyo
	return &budgetRig{r, rand.New(rand.NewPCG(1, 1)), 0, map[string]event.Cost{}}
}

// send ingests a trigger that is like no other, and returns its id.
func (r *budgetRig) send(source, words string) string {
	r.sent++
	var name strings.Builder
	for range 8 {
		name.WriteByte(byte('a' + r.random.IntN(26)))
	}
	id := fmt.Sprint(r.sent)
	e := alert(id, id, "the "+name.String()+" "+words)
	e.Source, e.Sender.ID, e.ReceivedAtMS = source, source, uint64(r.wall)
	r.ingest(everything, e)
	return id
}

// pass lets time pass in steps of five minutes.
func (r *budgetRig) pass(ms int64) {
	for end := r.wall + ms; ; r.advance(5 * 60_000) {
		for len(r.calls) > 0 {
			for _, turn := range r.answer(event.StatusAccepted) {
				if first := turn.Events[0]; !first.Direct && !strings.Contains(first.Text, "CRITICAL") {
					date := time.UnixMilli(r.wall).UTC().Add(9 * time.Hour).Format(time.DateOnly)
					cost := r.capped[date]
					r.capped[date] = event.Cost{Turns: cost.Turns + 1, Tokens: cost.Tokens + uint64(tokencount.Of(turn.Summary))}
				}
			}
		}
		if r.wall >= end {
			return
		}
	}
}

func TestABudgetIsKeptPacedAndSpentOnWhatMatters(t *testing.T) {
	for _, budget := range []config.DailyBudget{{TurnsPerDay: 30}, {TokensPerDay: 9000}} {
		r := newBudgetRig(t, budget)
		var important []string
		for hour := range 24 {
			for range 6 {
				r.send("webhook:news", "has been updated")
				r.pass(hourMS / 6)
			}
			if hour%3 == 1 {
				important = append(important, r.send("webhook:ci", "failed"))
			}
			if hour == 11 {
				spent := r.capped["2031-01-06"]
				r.want("half is left at noon", 2*spent.Turns <= budget.TurnsPerDay || 2*spent.Tokens <= budget.TokensPerDay, true)
				r.pass(0)
				r.restart()
				r.want("the spend after a restart", r.state.Stats().Spend.Budgeted, r.capped["2031-01-06"])
			}
		}
		r.pass(24 * hourMS)
		for date, spent := range r.capped {
			r.want(fmt.Sprint(spent, " on ", date), spent.Turns <= budget.TurnsPerDay || spent.Tokens <= budget.TokensPerDay, true)
		}
		for _, id := range important {
			r.want("an important event's lane", r.ended[id].Lane, event.LaneActionable)
		}
		outcomes := r.state.Stats().Outcomes
		r.want("events that reached the agent", outcomes.Delivered+outcomes.Digest, r.sent)
	}
}

func TestASpentBudgetHoldsBackAllButPeopleAndCriticalAlerts(t *testing.T) {
	r := newBudgetRig(t, config.DailyBudget{TurnsPerDay: 1})
	first := r.send("webhook:ci", "failed")
	r.pass(hourMS)
	r.want("the first", []any{r.ended[first].Disposition, r.ended[first].Deferred, r.ended[first].Rules}, "[digest [over_budget] [keyword budget]]")

	late, critical := r.send("webhook:ci", "failed"), r.send("webhook:db", "is unreachable: CRITICAL")
	r.ingest(everything, direct("person", "dm", "hello"))
	r.pass(0)
	r.want("the exempt", []any{r.ended[critical].Disposition, r.ended["person"].Disposition}, "[delivered delivered]")
	spend := r.state.Stats().Spend
	r.want("the spend", []any{spend.Day, spend.Total.Turns, spend.Budgeted.Turns, spend.Digests.Turns, spend.Budget}, "[2031-01-06 3 1 1 {1 0}]")
	r.want("by source", []any{len(spend.BySource), spend.BySource["webhook:db"].Turns, spend.BySource["webhook:ci"]}, []any{3, 1, event.Cost{Tokens: spend.Digests.Tokens}})

	for range 300 {
		r.send("webhook:news", "")
	}
	r.wall -= 3 * hourMS // into the day before
	r.pass(22 * hourMS)
	r.want("after the clock was set back", []any{r.ended[late].Disposition, r.state.Stats().Spend.Budgeted.Turns}, "[ 1]")
	r.pass(3 * hourMS) // The day has had its 24 hours, but the clock still shows its date.
	r.want("the same date", r.ended[late].Disposition, "")
	r.pass(2 * hourMS)
	spend = r.state.Stats().Spend
	r.want("the next day", []any{r.ended[late].Disposition, spend.Day, spend.Total.Turns, spend.BySource["webhook:db"]}, "[digest 2031-01-07 1 {0 0}]")
}

func TestADigestThatNoDayCouldAffordIsCutUntilItFits(t *testing.T) {
	for _, tokens := range []uint64{1, 150} {
		r := newBudgetRig(t, config.DailyBudget{TokensPerDay: tokens})
		for range 4 {
			r.send("webhook:news", strings.Repeat("has been updated ", 10))
		}
		r.pass(5 * 24 * hourMS)
		r.want("pending", r.state.Stats().Held.Total(), 0)
		for date, spent := range r.capped {
			r.want(fmt.Sprint(spent, " on ", date), spent.Tokens <= tokens || tokens == 1 && spent.Turns == 1, true)
		}
	}
}

func TestTheSpendNamesAHundredSources(t *testing.T) {
	r := newBudgetRig(t, config.DailyBudget{})
	for i := range 110 {
		r.send(fmt.Sprint("webhook:", i), "failed")
	}
	r.pass(hourMS)
	spend := r.state.Stats().Spend
	r.want("the sources, and the turns of the rest", []any{len(spend.BySource), spend.BySource["*"].Turns}, "[101 10]")
}

// checkBudget checks, in the simulation, that a step has spent nothing past a cap.
func checkBudget(before, now event.Spend) {
	if before.Total.Turns == 0 && now.Day < before.Day {
		return // The clock went back to a day whose spend may be older than the cap.
	}
	within := func(spent, limit uint64) bool { return limit == 0 || spent <= limit }
	require(now.Budgeted == before.Budgeted || within(now.Budgeted.Turns, now.Budget.Turns) &&
		(within(now.Budgeted.Tokens, now.Budget.Tokens) || now.Budgeted.Turns == 1), "%v is spent of a budget of %v", now.Budgeted, now.Budget)
}

func TestAnImportantEventThatDidNotFitGoesAheadOfNoise(t *testing.T) {
	r := newBudgetRig(t, config.DailyBudget{TurnsPerDay: 10})
	var important []string
	for range 8 {
		for range 100 {
			r.send("webhook:news", "has been updated, as the weekly notes of the team will tell at greater length")
		}
		r.pass(hourMS)
		important = append(important, r.send("webhook:ci", "failed"), r.send("webhook:ci", "failed"))
	}
	r.pass(0)
	r.restart()
	r.pass(8 * hourMS)
	for _, id := range important {
		_, ended := r.ended[id]
		r.want("important event "+id+" has gone", ended, true)
	}
	r.want("noise still waits", len(r.ended) < r.sent/2, true)
}
