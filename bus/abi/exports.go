package abi

// #cgo linux LDFLAGS: -Wl,--wrap=pthread_create -Wl,--wrap=sigaction
// #include "vtable.h"
import "C"

import (
	"bytes"
	"encoding/json"
	"math"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

const maxConfigBytes = 1 << 20

// A host holds a number for each instance, since it may not keep a Go pointer.
// Numbers are not reused, so a late call finds nothing.
var (
	instances  sync.Map // C.uintptr_t to *instance
	lastHandle atomic.Uintptr
)

// manifest is in C memory, where the host may read it for the life of the process.
var manifest = sync.OnceValue(func() C.tb_slice {
	data, _ := json.Marshal(registered.Load().Manifest) // it holds nothing that can fail
	return C.tb_slice{ptr: (*C.uint8_t)(C.CBytes(data)), len: C.size_t(len(data))}
})

//export tinybusGoManifest
func tinybusGoManifest(out *C.tb_slice) {
	defer stopPanic(new(C.int32_t))
	*out = manifest()
}

//export tinybusGoInit
func tinybusGoInit(vtable *C.tb_host_vtable, handle *C.uintptr_t) (result C.int32_t) {
	defer stopPanic(&result)
	h := &host{vtable: new(*vtable)}
	h.vtable.config = C.tb_slice{} // the host frees it when init returns
	log := newLogger(h.log)
	config, ok := copyConfig(vtable.config.ptr, vtable.config.len)
	if !ok {
		log.Error("cannot start: the configuration is missing or over 1 MiB")
		return C.int32_t(statusBadArgument)
	}
	in, s := start(registered.Load(), h, config, log)
	if s == statusOK {
		*handle = C.uintptr_t(lastHandle.Add(1))
		instances.Store(*handle, in)
	}
	return C.int32_t(s)
}

//export tinybusGoDeliver
func tinybusGoDeliver(handle C.uintptr_t, data *C.uint8_t, size C.size_t) (result C.int32_t) {
	defer stopPanic(&result)
	in, ok := instances.Load(handle)
	if !ok {
		return C.int32_t(statusClosed)
	}
	frame, ok := copyBytes(data, size, bus.MaxFrameBytes)
	if !ok || size == 0 {
		return C.int32_t(statusBadArgument)
	}
	return C.int32_t(in.(*instance).link.deliver(frame))
}

//export tinybusGoReinitialize
func tinybusGoReinitialize(handle C.uintptr_t, data *C.uint8_t, size C.size_t) (result C.int32_t) {
	defer stopPanic(&result)
	in, ok := instances.Load(handle)
	if !ok {
		return C.int32_t(statusClosed)
	}
	config, ok := copyConfig(data, size)
	if !ok {
		return C.int32_t(statusBadArgument)
	}
	return C.int32_t(in.(*instance).reinitialize(config))
}

//export tinybusGoShutdown
func tinybusGoShutdown(handle C.uintptr_t, deadlineMS C.uint64_t) (result C.int32_t) {
	defer stopPanic(&result)
	in, ok := instances.LoadAndDelete(handle)
	if !ok {
		return C.int32_t(statusClosed)
	}
	deadline := time.Duration(min(deadlineMS, math.MaxInt32)) * time.Millisecond
	return C.int32_t(in.(*instance).shutdown(deadline))
}

func stopPanic(result *C.int32_t) {
	if recover() != nil {
		*result = C.int32_t(statusPanicked)
	}
}

func copyBytes(data *C.uint8_t, size, limit C.size_t) ([]byte, bool) {
	if size > limit || (data == nil && size > 0) {
		return nil, false
	}
	return bytes.Clone(unsafe.Slice((*byte)(data), size)), true
}

func copyConfig(data *C.uint8_t, size C.size_t) ([]byte, bool) {
	if size == 0 {
		return []byte("{}"), true
	}
	return copyBytes(data, size, maxConfigBytes)
}

// A host is the callbacks of one init call, which last as long as the process.
type host struct{ vtable *C.tb_host_vtable }

func (h *host) wake()  { C.tb_wake(h.vtable) }
func (h *host) fault() { C.tb_fault(h.vtable) }
func (h *host) ready() { C.tb_ready(h.vtable) }

func (h *host) send(frame []byte) status {
	return status(C.tb_send(h.vtable, (*C.uint8_t)(unsafe.SliceData(frame)), C.size_t(len(frame))))
}

func (h *host) log(level uint32, text []byte) {
	C.tb_log(h.vtable, C.uint32_t(level), (*C.uint8_t)(unsafe.SliceData(text)), C.size_t(len(text)))
}
