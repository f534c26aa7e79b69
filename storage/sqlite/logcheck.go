package sqlite

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// SQLite takes the first bad frame of a write-ahead log for a write that a crash
// cut short, and silently drops every commit from there on. But each commit is
// synced before the next begins. So if a later commit follows, the bad frame had
// been on disk whole, and has been damaged since.
//
// The layout is that of https://sqlite.org/fileformat.html, "The Write-Ahead Log".
const (
	logHeaderBytes   = 32 // ending in the salt and the checksum
	frameHeaderBytes = 24 // a page number, a commit's size, the salt and the checksum
	frameBytes       = frameHeaderBytes + pageBytes
)

// A logDamage says where a log's first bad frame is. The zero value is no damage.
type logDamage struct {
	salt   string // differs each time that the log starts again
	offset int64
}

// checkLog refuses a log from which SQLite would drop commits that were complete.
func checkLog(path string) error {
	damage := findLogDamage(path + "-wal")
	// A log that another process is writing can look damaged, but not twice alike.
	if damage == (logDamage{}) || findLogDamage(path+"-wal") != damage {
		return nil
	}
	return fmt.Errorf("%w: %s-wal has commits after a bad one; restore a backup, or give them up by cutting that file to %d bytes",
		errDamaged, filepath.Base(path), damage.offset)
}

// findLogDamage leaves a log that it cannot read for SQLite to report.
func findLogDamage(path string) logDamage {
	file, err := os.Open(path)
	if err != nil {
		return logDamage{}
	}
	defer file.Close()
	log := bufio.NewReaderSize(file, 16*frameBytes)
	header, frame := make([]byte, logHeaderBytes), make([]byte, frameBytes)
	if _, err := io.ReadFull(log, header); err != nil {
		return logDamage{}
	}
	var (
		salt        = header[16:24]
		previous    = storedChecksum(header[24:])
		bad         = checksum{}.add(header[:24]) != previous
		badAt       int64
		afterCommit bool
	)
	for at := int64(logHeaderBytes); ; at += frameBytes {
		if _, err := io.ReadFull(log, frame); err != nil {
			return logDamage{}
		}
		if bad && at == logHeaderBytes {
			salt = bytes.Clone(frame[8:16]) // The header's own may be what is damaged.
		}
		stored := storedChecksum(frame[16:])
		valid := bytes.Equal(frame[8:16], salt) && previous.add(frame[:8]).add(frame[frameHeaderBytes:]) == stored
		switch {
		case bad && valid && afterCommit:
			return logDamage{string(salt), badAt}
		case !bad && !valid:
			bad, badAt = true, at
		}
		previous, afterCommit = stored, binary.BigEndian.Uint32(frame[4:]) != 0
	}
}

// A checksum covers a log from its start to the end of a frame.
type checksum [2]uint32

func storedChecksum(b []byte) checksum {
	return checksum{binary.BigEndian.Uint32(b), binary.BigEndian.Uint32(b[4:])}
}

// add reads words in this machine's byte order, as the SQLite here wrote them. In
// a log from another kind of machine no frame is valid, so no damage is found.
func (c checksum) add(data []byte) checksum {
	for ; len(data) > 0; data = data[8:] {
		c[0] += binary.NativeEndian.Uint32(data) + c[1]
		c[1] += binary.NativeEndian.Uint32(data[4:]) + c[0]
	}
	return c
}
