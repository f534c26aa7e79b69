package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/footprint"
)

func TestMain(m *testing.M) {
	footprint.ServeChild()
	os.Exit(m.Run())
}

// speed runs the command at a tiny scale, and returns what it printed.
func speed(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	o, err := parse(append([]string{"-scale=0.002", "-rounds=1", "-dir", dir}, args...), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := execute(t.Context(), o, &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
	return out.String()
}

func TestEveryRowAndSystemRuns(t *testing.T) {
	t.Parallel()
	names := []string{"batch100", "producers16", "serial", "p99", "aged", "abi", "shipped", "http"}
	out := speed(t, "-footprint", "-rows", strings.Join(names, ","))
	patterns := []string{`\nratio ` + strings.Join(names, ` \d+\.\d\d\nratio `) + ` \d+\.\d\d\n$`}
	for _, name := range systemNames() {
		patterns = append(patterns, `\n *`+string(name)+` +\d`)
	}
	for _, r := range footprint.Rows {
		patterns = append(patterns, r.Title+`\n(  .*\n)*  .*: (met|missed)\n`)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(out) {
			t.Errorf("nothing matches %q in:\n%s", pattern, out)
		}
	}
}

func TestOneSystemGivesProfilesAndNoRatio(t *testing.T) {
	t.Parallel()
	profiles := filepath.Join(t.TempDir(), "profiles")
	out := speed(t, "-rows=serial", "-systems=ours", "-profiles", profiles)
	if !strings.Contains(out, "ours") || strings.Contains(out, "river") || strings.Contains(out, "ratio") {
		t.Errorf("printed:\n%s", out)
	}
	for _, name := range []string{"serial-ours-1.cpu", "serial-ours-1.heap"} {
		if info, err := os.Stat(filepath.Join(profiles, name)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty: %v", name, err)
		}
	}
}

func TestBadArgumentsAreExplained(t *testing.T) {
	for argument, want := range map[string]string{
		"-rows=fast": `"fast" is none of`, "-systems=": `"" is none of`, "-scale=0": "-scale above 0",
		"-scale=NaN": "-scale above 0", "-rounds=-1": "-rounds not negative", "serial": "only flags",
	} {
		var log strings.Builder
		if _, err := parse([]string{argument}, &log); err == nil || !strings.Contains(log.String(), want) {
			t.Errorf("%s: error %v, and printed %q", argument, err, log.String())
		}
	}
}

func TestRatioTakesMediansAndTheBestRival(t *testing.T) {
	measured := map[systemName][]float64{ours: {4, 100, 3}, river: {8, 8, 8}, goqite: {1, 2, 50}, library: {0.1, 0.1, 0.1}}
	for name, want := range map[string]ratio{"serial": {rival: river, value: 0.5}, "p99": {rival: goqite, value: 0.5}} {
		w := workloads[slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })]
		var entrants []*entrant
		for of, figures := range measured {
			e := &entrant{system: system{name: of}, run: run{workload: w}}
			for _, figure := range figures {
				s := sample{rate: figure}
				if w.rate > 0 {
					s = sample{latencies: []float64{0, figure}}
				}
				e.samples = append(e.samples, s)
			}
			entrants = append(entrants, e)
		}
		got, ok := row{system: ours, rivals: peers}.ratio(entrants)
		if !ok || got.rival != want.rival || got.value != want.value {
			t.Errorf("%s: %v beside %s, want %v beside %s", name, got.value, got.rival, want.value, want.rival)
		}
	}
}
