package sqlite

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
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
	var damage logDamage
	var found, afterCommit bool
	for f := range readFrames(file) {
		valid := f.saltMatches && f.checksumMatches
		switch {
		case found && valid && afterCommit:
			return damage
		case !found && f.headerDamaged:
			found, damage = true, logDamage{f.salt, 0}
		case !found && !valid:
			found, damage = true, logDamage{f.salt, f.offset}
		}
		afterCommit = f.endsCommit()
	}
	return logDamage{}
}

// A frame describes one page in a log.
type frame struct {
	offset    int64
	page      uint32
	filePages uint32 // the file's size after the commit, in a commit's last frame

	saltMatches     bool // it is not left over from before the log started again
	checksumMatches bool // given the checksum that the frame before it has stored

	salt          string // of the log
	headerDamaged bool   // of the log
}

func (f frame) endsCommit() bool { return f.filePages != 0 }

// readFrames visits every whole frame of a log, however damaged.
func readFrames(file io.ReaderAt) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		log := bufio.NewReaderSize(io.NewSectionReader(file, 0, math.MaxInt64), 16*frameBytes)
		header, data := make([]byte, logHeaderBytes), make([]byte, frameBytes)
		_, _ = io.ReadFull(log, header) // A log that is shorter has no frames.
		previous := storedChecksum(header[24:])
		f := frame{salt: string(header[16:24]), headerDamaged: checksum{}.add(header[:24]) != previous}
		for f.offset = logHeaderBytes; ; f.offset += frameBytes {
			if _, err := io.ReadFull(log, data); err != nil {
				return
			}
			if f.headerDamaged && f.offset == logHeaderBytes {
				f.salt = string(data[8:16]) // The header's own may be what is damaged.
			}
			stored := storedChecksum(data[16:])
			f.page, f.filePages = binary.BigEndian.Uint32(data), binary.BigEndian.Uint32(data[4:])
			f.saltMatches = string(data[8:16]) == f.salt
			f.checksumMatches = previous.add(data[:8]).add(data[frameHeaderBytes:]) == stored
			previous = stored
			if !yield(f) {
				return
			}
		}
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
