package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// mingwLicences are where toolchains keep the runtime's licence, from the folder
// of the compiler.
var mingwLicences = []string{
	"lib/libc/mingw/COPYING",                  // Zig's own archive
	"../lib/zig/libc/mingw/COPYING",           // Zig, installed
	"../share/doc/mingw-w64-common/copyright", // Debian and Ubuntu
}

// mingwLicence returns the licence of the C runtime that a Windows compiler links
// into what it builds, and nil for other targets, which use the system's.
func (t target) mingwLicence(compiler string) ([]byte, error) {
	if t.os != "windows" {
		return nil, nil
	}
	variable := t.variable("LICENCE_FOR")
	if path := os.Getenv(variable); path != "" {
		return os.ReadFile(path)
	}
	program, err := exec.LookPath(compiler)
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return nil, err
	}
	for _, path := range mingwLicences {
		if text, err := os.ReadFile(filepath.Join(filepath.Dir(program), path)); err == nil {
			return text, nil
		}
	}
	return nil, fmt.Errorf("%s links the MinGW-w64 runtime, whose licence is not found from %s: name its file in %s", t, program, variable)
}
