package backupfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/backupfile"
)

func sample(t *testing.T) []byte {
	var file bytes.Buffer
	w := backupfile.NewWriter(&file)
	if err := errors.Join(w.Add("a", []byte("1")), w.Add("b/c", []byte("22")), w.Add("a", nil), w.Finish()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func ignore(string, []byte) error { return nil }

func TestFormat(t *testing.T) {
	file := sample(t)
	if want := "tinyeventqueues backup 1\n\x01a\x011\x03b/c\x0222\x01a\x00\x00"; string(file[:len(file)-32]) != want {
		t.Errorf("the file is %q; want %q and a checksum", file, want)
	}
	var got []string
	err := backupfile.Read(iotest.OneByteReader(bytes.NewReader(file)), func(key string, value []byte) error {
		got = append(got, fmt.Sprintf("%s=%s %t", key, value, value == nil))
		return nil
	})
	if want := "a=1 false, b/c=22 false, a= true"; err != nil || strings.Join(got, ", ") != want {
		t.Errorf("read %q, %v; want %s", got, err, want)
	}
}

func TestEveryCutAndEveryFlippedBitIsRefused(t *testing.T) {
	file := sample(t)
	for size := range file {
		if err := backupfile.Read(bytes.NewReader(file[:size]), ignore); !errors.Is(err, backupfile.ErrCut) {
			t.Errorf("cut to %d bytes: %v", size, err)
		}
	}
	for bit := range len(file) * 8 {
		damaged := bytes.Clone(file)
		damaged[bit/8] ^= 1 << (bit % 8)
		if backupfile.Read(bytes.NewReader(damaged), ignore) == nil {
			t.Errorf("bit %d went unnoticed", bit)
		}
	}
}

func TestTheErrorNamesTheCause(t *testing.T) {
	file, failure := string(sample(t)), errors.New("the disk failed")
	for want, r := range map[error]io.Reader{
		backupfile.ErrForeign: strings.NewReader("SQLite format 3\x00"),
		backupfile.ErrNewer:   strings.NewReader("tinyeventqueues backup 2\n"),
		backupfile.ErrDamaged: strings.NewReader(file + "\n"),
		failure:               io.MultiReader(strings.NewReader(file[:26]), iotest.ErrReader(failure)),
	} {
		if err := backupfile.Read(r, ignore); !errors.Is(err, want) {
			t.Errorf("got %v; want %v", err, want)
		}
	}
	huge := strings.NewReader("tinyeventqueues backup 1\n\xff\xff\xff\xff\x0f")
	if err := backupfile.Read(huge, ignore); !errors.Is(err, backupfile.ErrDamaged) {
		t.Errorf("a length of 4 GiB: %v", err)
	}
	if err := backupfile.Read(strings.NewReader(file), func(string, []byte) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("a visit's error: %v", err)
	}
}
