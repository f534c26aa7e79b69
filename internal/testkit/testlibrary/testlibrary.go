// Package testlibrary builds the module and the test host's loader for tests,
// once for each test program. "make test" builds the module once for them all,
// and names it in TINYEVENTQUEUES_TEST_LIBRARY.
package testlibrary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
)

var dir string

// Main is the TestMain of a package that calls [Options]. It runs the tests,
// checks for leaked goroutines, and removes what was built.
func Main(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		os.RemoveAll(dir)
		os.Exit(code)
	}))
}

// Options returns the options that load the library, attested. Its environment
// has no setting of the user's, and a data directory of the test's own.
func Options(t testing.TB) bustest.Options {
	t.Helper()
	o, err := build()
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	o.Env = []string{
		"TINYEVENTQUEUES_STORAGE=", "TINYEVENTQUEUES_ATTENTION=", "TINYEVENTQUEUES_JOURNAL=",
		"HOME=" + home, "XDG_DATA_HOME=" + home, "LocalAppData=" + home,
	}
	return o
}

var build = sync.OnceValues(func() (o bustest.Options, err error) {
	if dir, err = os.MkdirTemp("", "tinyeventqueues-library-"); err != nil {
		return o, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return o, err
	}
	names := map[string]string{"darwin": "libtinyeventqueues.dylib", "windows": "tinyeventqueues.dll"}
	o.Library = filepath.Join(dir, cmp.Or(names[runtime.GOOS], "libtinyeventqueues.so"))
	if err := place(o.Library); err != nil {
		return o, err
	}
	o.Loader, err = bustest.BuildLoader(context.Background(), dir)
	return o, errors.Join(err, bustest.WriteDigest(o.Library))
})

// place puts the library at path, in a folder whose permissions a host admits.
func place(path string) error {
	if built := os.Getenv("TINYEVENTQUEUES_TEST_LIBRARY"); built != "" {
		library, err := os.ReadFile(built)
		if err != nil {
			return err
		}
		return os.WriteFile(path, library, 0o700)
	}
	// With -trimpath, this shares compiled packages with "make build".
	compile := exec.Command("go", "build", "-trimpath", "-buildmode=c-shared", "-ldflags=-s", "-o", path, "github.com/tinyhumansai/tinyeventqueues/module")
	if output, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("build the library: %w\n%s", err, output)
	}
	return nil
}
