// Command attention scores habituation, follow-ups and importance on public, labelled
// data sets, through [pipeline.Replay]. docs/attention.md says which files to
// download. The labels never reach the pipeline.
//
//	go run ./attention -alerts DIR -chat DIR -importance DIR
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// startMS is when every replay starts. Any time would do.
const startMS = 1_800_000_000_000

func main() {
	alerts := flag.String("alerts", "", "`folder` of Loghub's *"+alertSuffix+" files")
	chat := flag.String("chat", "", "`folder` of the IRC corpus's *"+logSuffix+" and *"+linksSuffix+" files")
	importance := flag.String("importance", "", "`folder` of labelled *"+streamSuffix+" streams, as docs/importance.md describes")
	flag.Parse()
	if *alerts+*chat+*importance == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, *alerts, *chat, *importance); err != nil {
		fmt.Fprintln(os.Stderr, "attention:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, alerts, chat, importance string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	var err error
	if alerts != "" {
		err = report(ctx, table, alerts, alertSuffix, alertHeading, scoreAlerts)
	}
	if chat != "" && err == nil {
		if alerts != "" {
			fmt.Fprintln(table)
		}
		err = report(ctx, table, chat, logSuffix, chatHeading, scoreChat)
	}
	if importance != "" && err == nil {
		if alerts+chat != "" {
			fmt.Fprintln(table)
		}
		err = report(ctx, table, importance, streamSuffix, importanceHeading, scoreImportance)
	}
	return errors.Join(err, table.Flush())
}

// A score is the counts of one file or of several, and prints as a row.
type score[S any] interface {
	plus(S) S
	fmt.Stringer
}

// report prints a row for each file in folder that ends in suffix, and one for all.
func report[S score[S]](ctx context.Context, out io.Writer, folder, suffix, heading string,
	scoreFile func(context.Context, string) (S, error),
) error {
	files, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return !strings.HasSuffix(f.Name(), suffix) })
	if len(files) == 0 {
		return fmt.Errorf("%s holds no *%s file", folder, suffix)
	}
	fmt.Fprintln(out, heading)
	var total S
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		s, err := scoreFile(ctx, path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		fmt.Fprintf(out, "%s\t%s\n", strings.TrimSuffix(file.Name(), suffix), s)
		total = total.plus(s)
	}
	fmt.Fprintf(out, "all\t%s\n", total)
	return nil
}

// replay returns the outcome of each event, in order. An invalid event is an
// error, because it would count as one that the rules let pass.
func replay(ctx context.Context, cfg config.Config, events []event.Event) ([]*event.Outcome, error) {
	replayed, err := pipeline.Replay(ctx, cfg, slices.Values(events))
	if err != nil {
		return nil, err
	}
	outcomes := make([]*event.Outcome, len(events))
	for i, e := range replayed.Events {
		if e.Outcome.Reason == event.ReasonInvalidEnvelope {
			return nil, fmt.Errorf("event %s is invalid: %s", events[i].ID, e.Why)
		}
		outcomes[i] = e.Outcome
	}
	return outcomes, nil
}

// A share counts how many of some cases are hits.
type share struct{ hits, of int }

func (s *share) count(hit bool) {
	s.of++
	if hit {
		s.hits++
	}
}

func (s share) plus(other share) share { return share{s.hits + other.hits, s.of + other.of} }

func (s share) String() string {
	if s.of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%d of %d)", 100*float64(s.hits)/float64(s.of), s.hits, s.of)
}

// readText returns a file as UTF-8, without a byte order mark.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if slices.Contains(data[:min(len(data), 8)], 0) {
		return "", errors.New("the file is not UTF-8; use it as published")
	}
	return strings.TrimPrefix(strings.ToValidUTF8(string(data), "\ufffd"), "\ufeff"), err
}
