package storagetest_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
	"github.com/tinyhumansai/tinyeventqueues/storage/storagetest"
)

// A flawed store is the memory backend with the mistake that one test of the
// suite is there to catch, or with none.
type flawed struct {
	*memory.Store
	test string
}

func (f flawed) Commit(ctx context.Context, batch storage.Batch) error {
	switch f.test {
	case "Conditions": // It applies a part of a refused batch.
		if len(batch.Writes) > 1 {
			_ = f.Store.Commit(ctx, storage.Batch{Writes: batch.Writes[:1]})
		}
	case "RacingCommits":
		batch.Conditions = nil
	case "EndedContext":
		ctx = context.WithoutCancel(ctx)
	}
	return f.Store.Commit(ctx, batch)
}

func (f flawed) Scan(ctx context.Context, prefix string, visit func(string, []byte) error) error {
	visits := 0
	return f.Store.Scan(ctx, prefix, func(key string, value []byte) error {
		if visits++; f.test == "ScanMany" && visits > 1000 {
			return nil
		}
		return visit(key, value)
	})
}

const flawVariable = "STORAGETEST_FLAW"

func TestSuite(t *testing.T) {
	storagetest.Run(t, storagetest.Backend{New: func(*testing.T) storagetest.Opener {
		databases := map[string]*memory.Store{"a": memory.New(), "b": memory.New(), "a-b": memory.New(), "a_b": memory.New(), "ab": memory.New()}
		return func(namespace string) (storage.Store, error) {
			return flawed{databases[namespace].Reopen(), os.Getenv(flawVariable)}, nil
		}
	}})
}

func TestSuiteCatchesFlaws(t *testing.T) {
	for _, test := range []string{"Conditions", "RacingCommits", "EndedContext", "ScanMany"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSuite$/^"+test+"$")
		child.Env = append(os.Environ(), flawVariable+"="+test)
		if out, _ := child.CombinedOutput(); !strings.Contains(string(out), "--- FAIL: TestSuite/"+test) {
			t.Errorf("%s missed its flaw:\n%s", test, out)
		}
	}
}
