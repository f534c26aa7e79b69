package show

import "github.com/tinyhumansai/tinyeventqueues/pipeline/event"

// Erased adds what an erasure found.
func (p *Page) Erased(e event.Erased) {
	if e == (event.Erased{}) {
		p.Line("Found no event of that name to erase. Names are exact: \"events\" lists them.")
		return
	}
	p.Line("Erased.")
	p.Table("rl", [][]string{
		{Number(e.Pending), "pending, now dropped"},
		{Number(e.WithHost), "with the agent, and not sent again"},
		{Number(e.Context), "kept as context"},
		{Number(e.Dead), "in dead letters"},
		{Number(e.Recent), "in the list of recent events"},
		{Number(e.Journal), "in the journal"},
		{Number(e.Silences), "silences"},
	})
}
