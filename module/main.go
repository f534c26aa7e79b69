// Command module is the TinyBus module. Build it with "make build", or with
// "go build -buildmode=c-shared"; docs/bus.md describes what it serves.
package main

// #cgo CFLAGS: -I${SRCDIR}/../bus/abi
// #include <stdlib.h>
import "C"

import (
	"log/slog"
	"os"
	"runtime"
	"unsafe"

	"github.com/tinyhumansai/tinyeventqueues/bus/abi"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/service"
)

func init() {
	abi.Register(abi.Module{
		Manifest: service.Manifest(),
		New: func(blob []byte, log *slog.Logger) (abi.Service, error) {
			return service.New(blob, getenv, log)
		},
	})
}

// getenv also sees what the host has set since it started, as from a .env file.
// On Unix, os.Getenv has only a copy from before then.
func getenv(name string) string {
	if runtime.GOOS == "windows" {
		return os.Getenv(name)
	}
	key := C.CString(name)
	defer C.free(unsafe.Pointer(key))
	return C.GoString(C.getenv(key))
}

// A library's main never runs.
func main() {}
