// Package profile writes the profiles of one piece of work.
package profile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
)

// During calls work. Unless prefix is empty, it writes the CPU profile of that
// time to prefix.cpu, and the heap at its end to prefix.heap.
func During(prefix string, work func() error) error {
	if prefix == "" {
		return work()
	}
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return err
	}
	cpu, err := os.Create(prefix + ".cpu")
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(cpu); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, cpu.Close(), heap(prefix))
}

func heap(prefix string) error {
	f, err := os.Create(prefix + ".heap")
	if err != nil {
		return err
	}
	runtime.GC()
	return errors.Join(pprof.WriteHeapProfile(f), f.Close())
}
