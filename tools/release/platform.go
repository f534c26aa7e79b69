package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// A target is what Go builds for. It is built once, for all of its keys.
type target struct{ os, arch string }

var native = target{runtime.GOOS, runtime.GOARCH}

// A platform is a key that a host asks for.
type platform struct {
	key string
	target
	glibc string // the newest that its files may need
}

// platforms lists each target's oldest key first, since newer systems fall back to it.
var platforms = []platform{
	{"ubuntu-22.04-x86_64", target{"linux", "amd64"}, "2.35"},
	{"ubuntu-24.04-x86_64", target{"linux", "amd64"}, "2.39"},
	{"ubuntu-22.04-arm64", target{"linux", "arm64"}, "2.35"},
	{"ubuntu-24.04-arm64", target{"linux", "arm64"}, "2.39"},
	{"macos-15-x86_64", target{"darwin", "amd64"}, ""},
	{"macos-26-x86_64", target{"darwin", "amd64"}, ""},
	{"macos-15-arm64", target{"darwin", "arm64"}, ""},
	{"macos-26-arm64", target{"darwin", "arm64"}, ""},
	{"windows-2022-x86_64", target{"windows", "amd64"}, ""},
	{"windows-2025-x86_64", target{"windows", "amd64"}, ""},
	{"windows-11-arm64", target{"windows", "arm64"}, ""},
}

var crossCompilers = map[target]string{
	{"linux", "amd64"}:   "x86_64-linux-gnu-gcc",
	{"linux", "arm64"}:   "aarch64-linux-gnu-gcc",
	{"windows", "amd64"}: "x86_64-w64-mingw32-gcc",
	{"windows", "arm64"}: "zig cc -target aarch64-windows-gnu",
}

// emulators run another target's programs on Linux.
var emulators = map[target]string{
	{"linux", "amd64"}:   "qemu-x86_64 -L /usr/x86_64-linux-gnu",
	{"linux", "arm64"}:   "qemu-aarch64 -L /usr/aarch64-linux-gnu",
	{"windows", "amd64"}: "wine",
}

// choose returns the platforms that are named, by key or by target.
func choose(names []string) (chosen []platform, err error) {
	var keys []string
	for _, p := range platforms {
		keys = append(keys, p.key)
		if slices.ContainsFunc(names, p.isNamed) {
			chosen = append(chosen, p)
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(chosen, func(p platform) bool { return p.isNamed(name) }) {
			return nil, fmt.Errorf("unknown platform %q: give a target such as linux/arm64, or one of %s", name, strings.Join(keys, ", "))
		}
	}
	return chosen, nil
}

func (p platform) isNamed(name string) bool { return name == p.key || name == p.String() }

func (p platform) archive(version string) string {
	if p.os == "windows" {
		return project + "-" + version + "-" + p.key + ".zip"
	}
	return project + "-" + version + "-" + p.key + ".tar.gz"
}

// offers reports whether every system of the platform has that glibc, if any.
func (p platform) offers(glibc string) bool {
	return slices.Compare(numbers(glibc), numbers(p.glibc)) <= 0
}

func (t target) String() string { return t.os + "/" + t.arch }

func (t target) library() string {
	switch t.os {
	case "windows":
		return project + ".dll"
	case "darwin":
		return "lib" + project + ".dylib"
	}
	return "lib" + project + ".so"
}

func (t target) program() string {
	if t.os == "windows" {
		return project + ".exe"
	}
	return project
}

// compiler returns the command that compiles C for the target.
func (t target) compiler() ([]string, error) {
	if t == native {
		return t.tool("CC_FOR", cmp.Or(os.Getenv("CC"), "gcc"))
	}
	return t.tool("CC_FOR", crossCompilers[t])
}

// emulator returns the command, if one is needed, that runs the target's programs.
func (t target) emulator() ([]string, error) {
	if t == native {
		return nil, nil
	}
	return t.tool("RUN_FOR", emulators[t])
}

// variable names a setting of the target's, such as CC_FOR_linux_arm64.
func (t target) variable(prefix string) string { return prefix + "_" + t.os + "_" + t.arch }

// tool returns the command in a variable, or the usual one.
func (t target) tool(prefix, usual string) ([]string, error) {
	variable := t.variable(prefix)
	command := strings.Fields(cmp.Or(os.Getenv(variable), usual))
	if len(command) == 0 {
		return nil, fmt.Errorf("%s needs a machine of that kind, or a command in %s", t, variable)
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, fmt.Errorf("%s needs %s, or another command in %s: %w", t, command[0], variable, err)
	}
	return command, nil
}
