package linefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func isWhole(line []byte) bool { return bytes.HasSuffix(line, []byte(".")) }

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) *Writer {
	t.Helper()
	w, err := Open(t.Context(), path, isWhole)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestOpenMendsTheTail(t *testing.T) {
	long := strings.Repeat("x", bufferBytes)
	for before, want := range map[string]string{
		"": "", "a.\n": "a.\n", "a.": "a.\n", "a": "", "a.\nb": "a.\n", "a.\n" + long: "a.\n", long + ".": long + ".\n",
	} {
		path := fileWith(t, before)
		w := open(t, path)
		if err := errors.Join(w.Append([]byte(long)), w.Append([]byte("z.")), w.Close()); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != want+long+"\nz.\n" {
			t.Errorf("%.20q becomes %.20q", before, got)
		}
	}
}

func TestReadSeesTheFileAsItWas(t *testing.T) {
	const text = "\uFEFFa.\r\n\nb.\ntorn"
	path := fileWith(t, text)
	var got []string
	err := Read(t.Context(), path, func(line Line) {
		got = append(got, fmt.Sprintf("%d:%s:%t", line.Number, line.Text, line.Ended))
		if again, err := ReadAt(strings.NewReader(text), line.Offset, line.Size); err != nil || string(again) != string(line.Text) {
			t.Errorf("line %d reads again as %q, %v", line.Number, again, err)
		}
		w := open(t, path)
		if err := errors.Join(w.Append([]byte("a later line.")), w.Close()); err != nil {
			t.Error(err)
		}
	})
	if want := "1:a.:true 3:b.:true 4:torn:false"; err != nil || strings.Join(got, " ") != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestReadFailures(t *testing.T) {
	never := func(Line) { t.Error("a line was read") }
	if err := Read(t.Context(), filepath.Join(t.TempDir(), "absent"), never); err != nil {
		t.Errorf("a missing file: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Read(ctx, fileWith(t, "a.\n"), never); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if err := Read(t.Context(), fileWith(t, "\xff\xfea\x00"), never); err == nil {
		t.Error("UTF-16 was read")
	}
}

func TestOpenRefusesWhatItWouldDamage(t *testing.T) {
	const text = "\xff\xfea\x00.\x00\n\x00"
	utf16, folder := fileWith(t, text), filepath.Join(t.TempDir(), "f.txt")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{utf16, folder, filepath.Join(utf16, "below")} {
		if _, err := Open(t.Context(), path, isWhole); err == nil {
			t.Errorf("%s was opened", path)
		}
	}
	if got, _ := os.ReadFile(utf16); string(got) != text {
		t.Errorf("the file is now %q", got)
	}
}

func TestWritersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := fileWith(t, "")
		first := open(t, path)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := Open(ctx, path, isWhole); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a second writer: %v", err)
		}
		time.AfterFunc(time.Second, func() { first.Close() })
		open(t, path).Close()
	})
}

func TestAFailedWriteIsFinal(t *testing.T) {
	w := open(t, fileWith(t, ""))
	w.file.Close()
	if w.Append([]byte("a.")) != nil || w.Flush() == nil || w.Append([]byte("b.")) == nil || w.Close() == nil {
		t.Error("the failure was not reported by every later call")
	}
}
