package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

var fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```")

// TestRecipes follows each section of the page: it saves the blocks that name a file, runs
// the commands of the console blocks, and looks for each line that is shown as their output.
func TestRecipes(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split(strings.ReplaceAll(string(page), "\r\n", "\n"), "\n## ")[1:] {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			inScratch(t)
			checked := 0
			for _, block := range fencedBlock.FindAllStringSubmatch(section, -1) {
				if _, name, isFile := strings.Cut(block[1], " file="); isFile {
					writeFile(t, name, block[2])
				} else {
					checked += runSession(t, block[2])
				}
			}
			if checked == 0 {
				t.Error("the recipe shows no output")
			}
		})
	}
}

// runSession runs a console block, and counts the lines of output that it checked.
func runSession(t *testing.T, session string) (checked int) {
	t.Helper()
	var output string
	for line := range strings.Lines(session) {
		if command, ok := strings.CutPrefix(line, "$ tinyeventqueues "); ok {
			output = teq(t, "", command).want(0).stdout
			continue
		}
		shown := regexp.QuoteMeta(strings.Join(strings.Fields(line), " "))
		if !regexp.MustCompile("(?m)^" + strings.NewReplacer("…", ".*", " ", " +").Replace(shown) + "$").MatchString(output) {
			t.Errorf("the page shows\n%sbut the command prints\n%s", line, output)
		}
		checked++
	}
	return checked
}
