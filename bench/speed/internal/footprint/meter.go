package footprint

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
)

const mib = 1 << 20

// A meter watches a process from begin to finish, and gathers a child's reading.
type meter struct {
	reading
	process  *process.Process
	pipeline *queue.Pipeline
	begun    time.Time
	stop     chan struct{}
	sampler  sync.WaitGroup
}

func newMeter(pid int) (*meter, error) {
	p, err := process.NewProcess(int32(pid))
	return &meter{process: p, stop: make(chan struct{})}, err
}

func (m *meter) resident() (float64, error) {
	info, err := m.process.MemoryInfo()
	if err != nil {
		return 0, err
	}
	return float64(info.RSS) / mib, nil
}

// cpuSeconds prefers Linux's count for each thread, which is in nanoseconds. The
// usual one is in hundredths of a second, too coarse for a process that is idle.
func (m *meter) cpuSeconds() (seconds float64, err error) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", m.process.Pid)) // the pattern is valid
	for _, path := range threads {
		var nanoseconds float64
		text, err := os.ReadFile(path)
		if err == nil {
			_, err = fmt.Sscan(string(text), &nanoseconds)
		}
		if err != nil {
			return 0, err
		}
		seconds += nanoseconds / 1e9
	}
	if seconds > 0 {
		return seconds, nil
	}
	times, err := m.process.Times()
	if err != nil {
		return 0, err
	}
	return times.User + times.System, nil
}

func (m *meter) begin() (err error) {
	m.Before, err = m.resident()
	m.begun = time.Now()
	m.sampler.Go(func() {
		for tick := time.Tick(20 * time.Millisecond); ; {
			select {
			case <-m.stop:
				return
			case <-tick:
				now, _ := m.resident() // finish reports a failure that lasts
				m.Peak = max(m.Peak, now)
			}
		}
	})
	return err
}

// finish does nothing if the probe never began.
func (m *meter) finish() (err error) {
	if m.begun.IsZero() {
		return nil
	}
	m.Seconds = time.Since(m.begun).Seconds()
	close(m.stop)
	m.sampler.Wait()
	m.After, err = m.resident()
	m.Peak = max(m.Peak, m.Before, m.After)
	return err
}

// stored returns the size of the files in dir, the write-ahead log included.
func stored(dir string) (size float64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += float64(info.Size()) / mib
		}
		return err
	})
	return size, err
}
