package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
)

// verify tries the given archives or, with none, those of this machine's target
// and of this version in dist/.
func verify(ctx context.Context, version string, paths []string, out io.Writer) error {
	if len(paths) == 0 {
		for _, p := range platforms {
			path := filepath.Join(distDir, p.archive(version))
			if _, err := os.Stat(path); err == nil && p.target == native {
				paths = append(paths, path)
			}
		}
	}
	if len(paths) == 0 {
		return fmt.Errorf("%s/ has no archive of %s for %s: run make dist, or set ARCHIVES", distDir, version, native)
	}
	for _, path := range paths {
		if err := verifyArchive(ctx, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		fmt.Fprintf(out, "%s matches %s, and delivered across a user switch and a restart\n", path, checksumFile)
	}
	return nil
}

// identify reads an archive's name.
func identify(name string) (p platform, version string, err error) {
	for _, p := range platforms {
		prefix, suffix, _ := strings.Cut(p.archive("*"), "*")
		version = strings.TrimSuffix(strings.TrimPrefix(name, prefix), suffix)
		if p.archive(version) == name {
			return p, version, nil
		}
	}
	return p, "", fmt.Errorf("the name is not like %s", platforms[0].archive("1.2.3"))
}

func verifyArchive(ctx context.Context, path string) error {
	p, version, err := identify(filepath.Base(path))
	if err != nil {
		return err
	}
	files, err := readChecked(path, p.target)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", project+"-archive-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// A host refuses a path with a link in it, and macOS has one in its TMPDIR.
	dir, err := filepath.EvalSymlinks(scratch)
	if err != nil {
		return err
	}
	if err := files.extract(dir, p.target); err != nil {
		return err
	}
	options := bustest.Options{
		Library: filepath.Join(dir, p.library()),
		Series:  os.Getenv("TINYBUS_SERIES"),
		Env:     []string{"TINYEVENTQUEUES_ATTENTION=", "TINYEVENTQUEUES_JOURNAL="},
	}
	options.Wrapper, err = p.emulator()
	if err != nil {
		return err
	}
	if err := tryProgram(ctx, append(slices.Clone(options.Wrapper), filepath.Join(dir, p.program())), dir, version); err != nil {
		return err
	}
	compiler, err := p.compiler()
	if err != nil {
		return err
	}
	options.Loader, err = bustest.BuildLoader(ctx, dir, compiler...)
	if err != nil {
		return err
	}
	return playOpenHuman(ctx, options, files, version)
}

// tryProgram checks the program's version, and has it check the archive's config files.
func tryProgram(ctx context.Context, program []string, dir, version string) error {
	run := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, program[0], slices.Concat(program[1:], args)...)
		cmd.Dir = dir
		return output(cmd)
	}
	said, err := run("--version")
	if err != nil {
		return err
	}
	if !strings.HasSuffix(said, " "+version) {
		return fmt.Errorf("--version says %q, and the archive's name %s", said, version)
	}
	_, err = run("check", "--pipeline", "pipeline.json", "--queues", "queues.json", "--attention", "attention.json")
	return err
}
