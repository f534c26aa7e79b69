package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"
)

const checksumFile = "checksum.toml"

// checksums is checksum.toml. Both tables are keyed by the archive's name.
type checksums struct {
	Archives  map[string]string `toml:"sha256"`
	Libraries map[string]string `toml:"library_sha256"`
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// writeChecksums lists the archives of a version that are in dir.
func writeChecksums(dir, version string) error {
	sums := checksums{map[string]string{}, map[string]string{}}
	for _, p := range platforms {
		name := p.archive(version)
		data, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		files, err := unpack(data, p.target)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		sums.Archives[name], sums.Libraries[name] = digest(data), digest(files[p.library()])
	}
	var text bytes.Buffer
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	if err := encoder.Encode(sums); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, checksumFile), text.Bytes(), 0o644)
}

// gather lists archives that were built on several machines. None may be missing.
func gather(dir, version string) error {
	var missing error
	for _, p := range platforms {
		_, err := os.Stat(filepath.Join(dir, p.archive(version)))
		missing = errors.Join(missing, err)
	}
	if missing != nil {
		return fmt.Errorf("a release needs every platform key:\n%w", missing)
	}
	return writeChecksums(dir, version)
}

// readChecked returns an archive's files, if they match the checksum.toml beside it.
func readChecked(path string, t target) (contents, error) {
	var sums checksums
	if _, err := toml.DecodeFile(filepath.Join(filepath.Dir(path), checksumFile), &sums); err != nil {
		return nil, fmt.Errorf("read %s: %w", checksumFile, err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(path)
	if got, want := digest(data), sums.Archives[name]; got != want {
		return nil, fmt.Errorf("its SHA-256 is %s, and %s has %q", got, checksumFile, want)
	}
	files, err := unpack(data, t)
	if err != nil {
		return nil, err
	}
	if got, want := digest(files[t.library()]), sums.Libraries[name]; got != want {
		return nil, fmt.Errorf("its library's SHA-256 is %s, and %s has %q", got, checksumFile, want)
	}
	return files, nil
}
