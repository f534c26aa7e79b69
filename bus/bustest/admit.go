package bustest

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// ErrRefused is wrapped by the error for a library that a host would not admit.
var ErrRefused = errors.New("module refused")

const (
	digestFile      = "modules.toml"
	maxLibraryBytes = 512 << 20
)

// WriteDigest writes the modules.toml that attests a library, beside it.
func WriteDigest(library string) error {
	sum, err := digest(library)
	if err != nil {
		return err
	}
	line := fmt.Appendf(nil, "%q = %q\n", filepath.Base(library), sum)
	return os.WriteFile(filepath.Join(filepath.Dir(library), digestFile), line, 0o644)
}

func digest(path string) (string, error) {
	data, err := os.ReadFile(path)
	return fmt.Sprintf("%x", sha256.Sum256(data)), err
}

// checkFile makes the checks that come before the library is opened, and reports
// whether a modules.toml attests it.
func checkFile(library string) (attested bool, err error) {
	if err := checkDirectory(filepath.Dir(library)); err != nil {
		return false, err
	}
	info, err := os.Lstat(library)
	if err != nil {
		return false, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxLibraryBytes || !slices.Contains([]string{".so", ".dylib", ".dll"}, filepath.Ext(library)) {
		return false, fmt.Errorf("%s is not a regular library file of at most 512 MiB", library)
	}
	listing, err := os.ReadFile(filepath.Join(filepath.Dir(library), digestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	sum, sumErr := digest(library)
	if err := errors.Join(err, sumErr); err != nil {
		return false, err
	}
	if name := filepath.Base(library); !strings.EqualFold(listedDigest(string(listing), name), sum) {
		return false, fmt.Errorf("%s does not list %s with its SHA-256", digestFile, name)
	}
	return true, nil
}

// listedDigest reads modules.toml line by line, as a host does.
func listedDigest(listing, name string) string {
	const padding = " \t\r\n\""
	for line := range strings.Lines(listing) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, "=")
		key = strings.Trim(key, padding)
		if key == name || key == strings.TrimSuffix(name, filepath.Ext(name)) {
			return strings.Trim(value, padding)
		}
	}
	return ""
}

// checkManifest checks what the loader has read from a library.
func checkManifest(admitted []byte) (bus.Manifest, error) {
	name, rest, _ := bytes.Cut(admitted, []byte{0})
	version, text, _ := bytes.Cut(rest, []byte{0})
	m, err := ParseManifest(text)
	if err != nil {
		return m, err
	}
	// A host prints a version's tag after a hyphen, whatever introduced it.
	printed := m.Module.Version
	if i := strings.IndexAny(printed, "+-"); i >= 0 {
		printed = printed[:i] + "-" + printed[i+1:]
	}
	if string(name) != m.Module.Name || string(version) != printed {
		return m, fmt.Errorf("the descriptor says %s %s, and the manifest %s %s", name, version, m.Module.Name, printed)
	}
	return m, nil
}

// reserve makes the checks that depend on the other modules, and returns a
// connection that owns the module's bus name and holds calls back.
func (b *Broker) reserve(m *bus.Manifest, attested bool) (*conn, error) {
	c := b.attach()
	c.holding = true
	b.mu.Lock()
	err := b.checkNeighbours(m)
	if err == nil {
		c.manifest, c.attested, b.owners[m.BusName] = m, attested, c
	}
	b.mu.Unlock()
	if err != nil {
		_ = c.Close() // it cannot fail
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return c, nil
}

func (b *Broker) checkNeighbours(m *bus.Manifest) error {
	provided := map[string]bool{}
	for name, other := range b.owners {
		if name == m.BusName {
			return fmt.Errorf("%s already has an owner", name)
		}
		if other.manifest == nil {
			continue
		}
		if other.manifest.Module.Name == m.Module.Name {
			return fmt.Errorf("a module named %s is already loaded", m.Module.Name)
		}
		for _, i := range other.manifest.Provides {
			provided[i.Name] = true
		}
	}
	for _, r := range m.Requires {
		if !r.Optional && !provided[r.Interface.Name] {
			return fmt.Errorf("no module provides %s", r.Interface.Name)
		}
	}
	return nil
}
