package cli

import (
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

// print writes value under --json, and otherwise the page that draw makes.
func (a *app) print(value any, draw func(*show.Page)) error {
	if a.json {
		return printable.NewEncoder(a.stdout).Encode(value)
	}
	var page show.Page
	draw(&page)
	_, err := page.WriteTo(a.stdout)
	return err
}

// printDone prints a sentence such as "Purged 2 dead letters.", or the count under key
// in JSON. It fails if the user named more than the n that were found.
func (a *app) printDone(key, done, noun string, n, named int) error {
	err := a.print(map[string]int{key: n}, func(p *show.Page) { p.Line("%s %s.", done, show.Count(n, noun)) })
	if err == nil && n < named {
		err = fmt.Errorf("%s not found", show.Count(named-n, noun))
	}
	return err
}
