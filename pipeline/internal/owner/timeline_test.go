package owner_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var rewrite = flag.Bool("rewrite", false, "replace the expected output in testdata by what happens")

// A timeline is one scenario of testdata, whose README gives the language.
type timeline struct {
	title, script, want string
}

// A step is one command of a timeline.
type step struct {
	at    time.Duration
	verb  string
	words []string
}

// A mode is a way to play a timeline. Every mode has the same output.
type mode string

const (
	plainly     mode = "plainly"
	restarting  mode = "restarting"        // between steps, if the host is not busy
	fromOutside mode = "through the inbox" // each call comes from another instance
)

func TestTimelines(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no timelines: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			t.Parallel()
			preface, timelines := readTimelines(t, file)
			if *rewrite {
				t.Cleanup(func() { writeTimelines(t, file, preface, timelines) })
			}
			for _, line := range timelines {
				t.Run(line.title, line.test)
			}
		})
	}
}

func (l *timeline) test(t *testing.T) {
	steps, err := parseScript(l.script)
	if err != nil {
		t.Fatal(err)
	}
	if *rewrite {
		simulate(t, func(r *rig) { l.want = play(r, steps, plainly) })
		return
	}
	for _, m := range []mode{plainly, restarting, fromOutside} {
		t.Run(string(m), func(t *testing.T) {
			simulate(t, func(r *rig) {
				if got := play(r, steps, m); got != l.want {
					r.Errorf("got:\n%s\nwant:\n%s", got, l.want)
				}
			})
		})
	}
}

func readTimelines(t *testing.T, file string) (preface string, timelines []*timeline) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n=== ")
	for _, part := range parts[1:] {
		title, rest, _ := strings.Cut(part, "\n")
		script, want, found := strings.Cut(rest, "\n---\n")
		if !found {
			t.Fatalf("%q has no line of ---", title)
		}
		timelines = append(timelines, &timeline{title, script, strings.TrimSpace(want)})
	}
	return parts[0], timelines
}

func writeTimelines(t *testing.T, file, text string, timelines []*timeline) {
	for _, l := range timelines {
		text += fmt.Sprintf("\n=== %s\n%s\n---\n%s\n", l.title, l.script, l.want)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

var (
	word       = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)
	repetition = regexp.MustCompile(`^(\d+) times every (\S+) (.*)`)
)

// parseScript returns the steps of a script in order of time.
func parseScript(script string) (steps []step, err error) {
	var at time.Duration
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		first, rest, _ := strings.Cut(line, " ")
		if d, err := time.ParseDuration(first); err == nil {
			at, line = d, strings.TrimSpace(rest)
		}
		times, every := 1, time.Duration(0)
		if m := repetition.FindStringSubmatch(line); m != nil {
			times, _ = strconv.Atoi(m[1])
			if every, err = time.ParseDuration(m[2]); err != nil {
				return nil, err
			}
			line = m[3]
		}
		for n := range times {
			line := strings.ReplaceAll(line, "$n", strconv.Itoa(n+1))
			words := word.FindAllString(line, -1)
			if words[0] == "set" || words[0] == "configure" {
				words = strings.SplitN(line, " ", 3) // the value is JSON
			}
			steps = append(steps, step{at + time.Duration(n)*every, words[0], words[1:]})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	return steps, nil
}
