package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// shipped are the patterns of the source files that go into every archive.
var shipped = []string{"MODULE.md", "LICENSE", "attention.json", "pipeline.json", "queues.json", "schemas/*.json"}

// fixedSettings override the builder's environment, so that it changes neither an archive's
// bytes nor the machines that can run it.
var fixedSettings = []string{
	"GOFLAGS=-mod=vendor -buildvcs=false", "GOWORK=off", "GOEXPERIMENT=", "GOAMD64=v1", "GOARM64=v8.0",
	"CGO_ENABLED=1", "CGO_CFLAGS=-O2", "CGO_CPPFLAGS=", "CGO_LDFLAGS=", "MACOSX_DEPLOYMENT_TARGET=15.0",
}

// dist replaces dist/ with the archives of this machine and of the named platforms.
func dist(ctx context.Context, version string, names []string, out io.Writer) error {
	if err := checkVersion(version); err != nil {
		return err
	}
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	targets := []target{native}
	for _, p := range chosen {
		if _, err := p.compiler(); err != nil {
			return err
		}
		if !slices.Contains(targets, p.target) {
			targets = append(targets, p.target)
		}
	}
	if err := os.RemoveAll(distDir); err != nil {
		return err
	}
	if err := os.Mkdir(distDir, 0o755); err != nil {
		return err
	}
	for _, t := range targets {
		files, err := build(ctx, t, version)
		if err != nil {
			return err
		}
		if err := packTarget(t, chosen, version, files, out); err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
	}
	return writeChecksums(distDir, version)
}

// build compiles a target, and returns everything that its archives hold.
func build(ctx context.Context, t target, version string) (contents, error) {
	compiler, err := t.compiler()
	if err != nil {
		return nil, err
	}
	mingw, err := t.mingwLicence(compiler[0])
	if err != nil {
		return nil, err
	}
	// Go's own build id depends on the path of the source, through cgo's -I.
	dir, id := "build/dist/"+t.os+"-"+t.arch, project+"/"+version+"/"+t.String()
	cmd := exec.CommandContext(ctx, cmp.Or(os.Getenv("MAKE"), "make"), "--silent", "build", "OUT="+dir, "VERSION="+version, "BUILD_ID="+id)
	cmd.Env = slices.Concat(os.Environ(), fixedSettings, []string{"GOOS=" + t.os, "GOARCH=" + t.arch, "CC=" + strings.Join(compiler, " ")})
	if _, err := output(cmd); err != nil {
		return nil, err
	}
	files := contents{}
	if err := files.add(os.DirFS(dir), t.library(), t.program(), "modules.toml"); err != nil {
		return nil, err
	}
	if err := files.add(os.DirFS("."), shipped...); err != nil {
		return nil, err
	}
	modules, err := linkedModules(files[t.library()], files[t.program()])
	if err != nil {
		return nil, err
	}
	files[noticesFile], err = notices(os.DirFS("vendor"), modules, mingw)
	return files, err
}

// add reads the files that match each pattern. One that matches nothing is an error.
func (c contents) add(from fs.FS, patterns ...string) error {
	for _, pattern := range patterns {
		names, err := fs.Glob(from, pattern)
		if err != nil || len(names) == 0 {
			return fmt.Errorf("%s: %w", pattern, cmp.Or(err, fs.ErrNotExist))
		}
		for _, name := range names {
			c[name], err = fs.ReadFile(from, name)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func packTarget(t target, chosen []platform, version string, files contents, out io.Writer) error {
	glibc, err := inspect(t, files)
	if err != nil {
		return err
	}
	keys, err := keysFor(t, chosen, glibc)
	if err != nil {
		return err
	}
	for _, p := range keys {
		path := filepath.Join(distDir, p.archive(version))
		data, err := files.pack(p.target)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
		if glibc != "" {
			path += " (needs glibc " + glibc + ")"
		}
		fmt.Fprintln(out, path)
	}
	return nil
}

// keysFor returns a target's chosen keys or, with none chosen, the oldest that
// offers the glibc which the build needs.
func keysFor(t target, chosen []platform, glibc string) (keys []platform, err error) {
	for _, p := range chosen {
		if p.target != t {
			continue
		}
		if !p.offers(glibc) {
			return nil, fmt.Errorf("the build needs glibc %s, and %s promises %s: build on an older system", glibc, p.key, p.glibc)
		}
		keys = append(keys, p)
	}
	if len(keys) > 0 {
		return keys, nil
	}
	for _, p := range platforms {
		if p.target == t && p.offers(glibc) {
			return []platform{p}, nil
		}
	}
	return nil, fmt.Errorf("no platform key fits this build (glibc: %s); use make build instead", cmp.Or(glibc, "none"))
}
