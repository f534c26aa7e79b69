package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// compile returns a C library for this machine, standing in for the program too.
func compile(t *testing.T, source string, flags ...string) contents {
	t.Helper()
	compiler, err := native.compiler()
	check(t, err)
	library := filepath.Join(t.TempDir(), native.library())
	cmd := exec.Command(compiler[0], slices.Concat(compiler[1:], []string{"-shared", "-fPIC", "-o", library, "-xc", "-"}, flags)...)
	cmd.Stdin = strings.NewReader(source)
	_, err = output(cmd)
	check(t, err)
	data, err := os.ReadFile(library)
	check(t, err)
	return contents{native.library(): data, native.program(): data}
}

func TestInspect(t *testing.T) {
	const functions = `#include <stdio.h>
		int tinybus_module_init_v1(void) { return puts("x"); }
		void tinybus_module_manifest_v1(void) {}
	`
	const complete = functions + "int TINYBUS_MODULE_ABI_V1 = 1;"

	glibc, err := inspect(native, compile(t, complete))
	check(t, err)
	if strings.HasPrefix(glibc, "2.") != (native.os == "linux") {
		t.Errorf("it needs glibc %q", glibc)
	}
	_, err = inspect(native, compile(t, functions))
	wantError(t, err, "does not export TINYBUS_MODULE_ABI_V1")
	_, err = inspect(windows, contents{})
	wantError(t, err, "tinyeventqueues.dll")
	if native.os == "linux" {
		_, err = inspect(native, compile(t, complete, "-Wl,--no-as-needed", "-lgcc_s"))
		wantError(t, err, "needs libgcc_s.so.1")
	}
}
