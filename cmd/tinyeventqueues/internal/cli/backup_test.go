package cli

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

func ingestTwo(t *testing.T, more ...string) {
	t.Helper()
	teq(t, line("m1", event.KindMention, "one")+line("m2", event.KindMention, "two"), "ingest", more...).want(0)
}

// allFiles returns the contents of every file under the working folder.
func allFiles(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func wantSameFiles(t *testing.T, after string, before map[string]string) {
	t.Helper()
	if !maps.Equal(allFiles(t), before) {
		t.Fatalf("%s changed the files", after)
	}
}

func TestBackupAndRestore(t *testing.T) {
	inScratch(t)
	teq(t, "", "backup --to b").want(1, "no store at agent.db")
	wantSameFiles(t, "a backup of nothing", map[string]string{})
	ingestTwo(t)
	writeFile(t, "b", "") // as mktemp leaves it
	for range 2 {
		teq(t, "", "backup --to b").want(0, "2 events")
	}
	if info, err := os.Stat("b"); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is %v, %v; want it private", info.Mode(), err)
	}
	saved := allFiles(t)["b"]
	writeFile(t, "cut", saved[:len(saved)/2])
	writeFile(t, "flipped", strings.Replace(saved, "two", "twO", 1))

	before := allFiles(t)
	for command, want := range map[string]string{
		"backup --to agent.db":                         "is not a backup",
		"backup --to .":                                "is a folder",
		"backup --to nowhere/b":                        "cannot write",
		"restore --from cut --storage file:new":        "cut short",
		"restore --from flipped --storage file:new":    "checksum",
		"restore --from agent.db --storage sqlite:new": "not a backup",
		"restore --from b":                             "not empty",
	} {
		teq(t, "", command).want(1, want)
		wantSameFiles(t, command, before)
	}
	for _, command := range []string{"backup", "restore", "restore --from b --storage memory:", "check --to file:new", "check --repair --to sqlite:./agent.db"} {
		teq(t, "", command).want(2)
	}

	teq(t, "", "restore --from b --storage file:new").want(0, "2 events")
	teq(t, "", "check --storage file:new").want(0, "sound", "2 events pending")
	inUse, err := backends.Open(t.Context(), "file:new")
	if err != nil {
		t.Fatal(err)
	}
	defer inUse.Close()
	teq(t, "", "backup --to b --storage file:new").want(1, "in use by another process", "Stop the agent")
}

func TestRepairOfAFileThatCannotBeOpened(t *testing.T) {
	inScratch(t)
	teq(t, "", "check --repair").want(1, "no store at agent.db")
	ingestTwo(t)
	damaged := "nonsense" + allFiles(t)["agent.db"][8:]
	writeFile(t, "agent.db", damaged)
	teq(t, "", "stats").want(1, "damaged")
	teq(t, "", "check --repair").want(0, "agent.db.repaired: 2 events pending", "No loss")
	teq(t, "", "check --storage sqlite:agent.db.repaired").want(0, "sound", "2 events pending")
	teq(t, "", "check --repair").want(1, "not empty")
	if allFiles(t)["agent.db"] != damaged {
		t.Error("the repair changed the damaged store")
	}
}

var (
	readingCommands = []string{"check", "stats", "explain channel:irc m1", "dead list", "silence list"}
	otherCommands   = []string{
		"ingest", "run", "dead purge --all", "dead redrive --all", "silence add --source x --for 1h",
		"backup --to b", "check --repair",
	}
)

func TestAStoreThatIsEmptiedOrMovedIsRefusedByEveryCommand(t *testing.T) {
	for url, path := range map[string]string{"sqlite:old.db": "old.db", "file:old": "old/default.bolt"} {
		inScratch(t)
		refused := func(words ...string) {
			t.Helper()
			for _, command := range append(readingCommands, otherCommands...) {
				teq(t, line("m3", event.KindMention, ""), command, "--storage", url).want(1, words...)
			}
			teq(t, "", "migrate --to sqlite:next.db --from", url).want(1, words...)
		}
		ingestTwo(t, "--storage", url)
		teq(t, "", "backup --to saved --storage", url).want(0)
		teq(t, "", "migrate --reuse", url).want(1, "has not been moved")
		teq(t, "", "migrate --to sqlite:new.db?namespace=a --from", url).want(0, "--reuse")
		refused("was moved", "new.db?namespace=a", "migrate --reuse")
		teq(t, "", "migrate --reuse", url).want(0)
		ingestTwo(t, "--storage", url)

		writeFile(t, path, "")
		before := allFiles(t)
		refused("has been used, and is now empty")
		teq(t, "", "restore --from saved --storage", url).want(1, "remove the file")
		wantSameFiles(t, "a refusal", before)
	}
}

func TestCommandsThatOnlyReadWriteNothing(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "backup")
	for _, url := range []string{"sqlite:agent.db", "file:agent"} {
		inScratch(t)
		ingestTwo(t, "--storage", url)
		before := allFiles(t)
		for _, command := range readingCommands {
			teq(t, "", command, "--storage", url).want(0)
			wantSameFiles(t, command, before)
		}
		teq(t, "", "backup --to", elsewhere, "--storage", url).want(0)
		wantSameFiles(t, "backup", before)
	}
}
