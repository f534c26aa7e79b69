package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// contents are an archive's files, by slash-separated path.
type contents map[string][]byte

// stamp is every file's time, so that an archive's bytes depend on its contents alone.
var stamp = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func (c contents) names() []string { return slices.Sorted(maps.Keys(c)) }

func (t target) mode(name string) fs.FileMode {
	if name == t.program() || name == t.library() {
		return 0o755
	}
	return 0o644
}

// pack returns an archive with plain files only, and no enclosing folder.
func (c contents) pack(t target) ([]byte, error) {
	var packed bytes.Buffer
	write := c.writeTar
	if t.os == "windows" {
		write = c.writeZip
	}
	err := write(&packed, t)
	return packed.Bytes(), err
}

func (c contents) writeTar(to io.Writer, t target) error {
	compressed := gzip.NewWriter(to)
	w := tar.NewWriter(compressed)
	for _, name := range c.names() {
		header := &tar.Header{Name: name, Mode: int64(t.mode(name)), Size: int64(len(c[name])), ModTime: stamp, Format: tar.FormatUSTAR}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		if _, err := w.Write(c[name]); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), compressed.Close())
}

func (c contents) writeZip(to io.Writer, t target) error {
	w := zip.NewWriter(to)
	for _, name := range c.names() {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(t.mode(name))
		file, err := w.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(c[name]); err != nil {
			return err
		}
	}
	return w.Close()
}

// unpack reads an archive, and refuses what a host would: links, escaping paths,
// and any number of libraries but one.
func unpack(data []byte, t target) (contents, error) {
	c := contents{}
	read := c.readTar
	if t.os == "windows" {
		read = c.readZip
	}
	if err := read(data); err != nil {
		return nil, err
	}
	libraries := slices.DeleteFunc(c.names(), func(name string) bool { return filepath.Ext(name) != filepath.Ext(t.library()) })
	if !slices.Equal(libraries, []string{t.library()}) {
		return nil, fmt.Errorf("its libraries are %q, and not %s alone", libraries, t.library())
	}
	return c, nil
}

func (c contents) readTar(data []byte) error {
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	for r := tar.NewReader(plain); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = c.read(header.Name, header.Typeflag == tar.TypeReg, r)
		}
		if err != nil {
			return err
		}
	}
}

func (c contents) readZip(data []byte) error {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, entry := range r.File {
		file, err := entry.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(c.read(entry.Name, entry.Mode().IsRegular(), file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (c contents) read(name string, regular bool, from io.Reader) (err error) {
	if !regular || !filepath.IsLocal(name) {
		return fmt.Errorf("%q is not a plain file inside the archive", name)
	}
	c[name], err = io.ReadAll(from)
	return err
}

// extract writes the files into dir.
func (c contents) extract(dir string, t target) error {
	for name, data := range c {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, t.mode(name)); err != nil {
			return err
		}
	}
	return nil
}
