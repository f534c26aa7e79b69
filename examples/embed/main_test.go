package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestItDeliversItsEvent(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	printed, err := os.Create(filepath.Join(dir, "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = printed

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err = run(ctx)
	if got := readText(t, printed.Name()); err != nil || got != "interactive turn: Is the deploy done?\n" {
		t.Errorf("it prints %q, and returns %v", got, err)
	}
}

func TestTheREADMEShowsIt(t *testing.T) {
	_, function, found := strings.Cut(readText(t, "main.go"), "\nfunc run(")
	if !found || !strings.Contains(readText(t, "../../README.md"), "```go\nfunc run("+function+"```") {
		t.Error("README.md must show the function run as main.go has it")
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
