// Package chost calls the C entry points of package abi from within the same
// program, for tests, which cannot use cgo themselves.
package chost

/*
#cgo CFLAGS: -I${SRCDIR}/../..
#include <stdlib.h>
#include "vtable.h"

tb_slice tinybus_module_manifest_v1(void);
int32_t chost_init(uintptr_t ctx, uint32_t size, void *config, size_t len, tb_module_vtable *out);
int32_t chost_deliver(tb_module_vtable *m, void *frame, size_t len);
int32_t chost_reinitialize(tb_module_vtable *m, void *config, size_t len);
int32_t chost_shutdown(tb_module_vtable *m, uint64_t deadline_ms);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"

	_ "github.com/tinyhumansai/tinyeventqueues/bus/abi" // defines the entry points
)

// A Host is the other side of one init call.
type Host struct {
	// Send is the send callback.
	Send func(frame []byte) int
	// Note is the other callbacks: 'w' wake, 'r' ready, 'f' fault, and '1' to '5'
	// for the levels of log.
	Note func(what byte, text string)

	module *C.tb_module_vtable // in C memory, since its ctx is no pointer
}

// Manifest returns the bytes of the manifest.
func Manifest() []byte {
	s := C.tinybus_module_manifest_v1()
	return C.GoBytes(unsafe.Pointer(s.ptr), C.int(s.len))
}

// Init calls init with vtables of the given sizes.
func (h *Host) Init(hostSize, capacity int, config []byte) int {
	h.module = (*C.tb_module_vtable)(C.calloc(1, C.sizeof_tb_module_vtable))
	h.module.size = C.uint32_t(capacity)
	return int(C.chost_init(C.uintptr_t(cgo.NewHandle(h)), C.uint32_t(hostSize), start(config), C.size_t(len(config)), h.module))
}

// Vtable returns the size that the module reported, and whether it wrote
// reinitialize.
func (h *Host) Vtable() (size int, reinitialize bool) {
	return int(h.module.size), h.module.reinitialize != nil
}

// Deliver calls deliver.
func (h *Host) Deliver(frame []byte) int {
	return int(C.chost_deliver(h.module, start(frame), C.size_t(len(frame))))
}

// Reinitialize calls reinitialize.
func (h *Host) Reinitialize(config []byte) int {
	return int(C.chost_reinitialize(h.module, start(config), C.size_t(len(config))))
}

// Shutdown calls shutdown.
func (h *Host) Shutdown(deadlineMS uint64) int {
	return int(C.chost_shutdown(h.module, C.uint64_t(deadlineMS)))
}

func start(data []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(data)) }

//export chostSend
func chostSend(ctx C.uintptr_t, frame unsafe.Pointer, size C.int) C.int32_t {
	return C.int32_t(cgo.Handle(ctx).Value().(*Host).Send(C.GoBytes(frame, size)))
}

//export chostNote
func chostNote(ctx C.uintptr_t, what C.char, text unsafe.Pointer, size C.int) {
	cgo.Handle(ctx).Value().(*Host).Note(byte(what), string(C.GoBytes(text, size)))
}
