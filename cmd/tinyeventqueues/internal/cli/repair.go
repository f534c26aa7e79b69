package cli

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

const repairedSuffix = ".repaired"

// repair is "check --repair".
func (a *app) repair(ctx context.Context, toURL string) error {
	fromURL, err := open.Resolve(a.storageURL())
	if err != nil {
		return err
	}
	if toURL == "" {
		toURL = location.Beside(fromURL, repairedSuffix)
	}
	switch from, to := location.Describe(fromURL), location.Describe(toURL); {
	case toURL == "" || location.InMemory(toURL):
		return usagef("--repair needs --to URL, an empty namespace that outlasts this command")
	case fromURL == toURL, from == to && location.OnDisk(toURL) != "":
		return usagef("--to names the damaged store itself")
	}

	a.console.Progress("Salvaging the store")
	records := func(visit func(string, []byte) error) error { return backends.Salvage(ctx, fromURL, visit) }
	if err := checkSalvageable(ctx, fromURL, records); err != nil {
		return err
	}
	salvaged, err := open.Ask(ctx, toURL, open.MayCreate, func(ctx context.Context, to storage.Store) (pipeline.Salvaged, error) {
		return pipeline.Repair(ctx, records, to)
	})
	if err != nil {
		return err
	}
	result := struct {
		To string `json:"to"`
		pipeline.Salvaged
	}{location.Describe(toURL), salvaged}
	return a.print(result, func(p *show.Page) {
		p.Line("The new store is %s: %s pending, %s settled and %s dead.", result.To,
			show.Count(salvaged.Pending, "event"), show.Number(salvaged.Settled), show.Number(salvaged.Dead))
		for _, loss := range salvaged.Lost {
			p.Line("lost: %s", loss)
		}
		if len(salvaged.Lost) == 0 {
			p.Line("No loss was found.")
		}
		if salvaged.Dead > 0 {
			p.Line(`Look at "dead list" before you redrive: an event that had already ended can be among the dead.`)
		}
		p.Line("Give your agent the new store in place of the damaged one, which is unchanged.")
	})
}

// checkSalvageable finds the common mistakes before a new store is created.
func checkSalvageable(ctx context.Context, url string, records pipeline.Records) error {
	running, err := open.Ask(ctx, url, open.ReadOnly, pipeline.HasOwner)
	if errors.As(err, new(*open.MissingError)) || errors.Is(err, pipeline.ErrMoved) {
		return err // Any other error may be the damage itself.
	}
	if running {
		return errors.New("an instance is running on the store: stop it first")
	}
	found := errors.New("there is a record")
	switch err := records(func(string, []byte) error { return found }); {
	case errors.Is(err, found):
		return nil
	case err != nil:
		return err
	}
	return errors.New("no record of the namespace could be read")
}
