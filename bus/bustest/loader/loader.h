// The loader is the part of the test host that holds a native module. It admits
// the library, calls it from threads of its own, and relays messages between it
// and the broker, on standard input and output.
//
// It declares the ABI afresh, so that a mistake in the module's headers is not
// repeated here.
#ifndef LOADER_H
#define LOADER_H

#define _GNU_SOURCE
#include <stddef.h>
#include <stdint.h>

// A message is a type, a little-endian u32 length, and that many bytes.
enum {
	MSG_FRAME = 'F',
	// From the broker. Each of these gets a MSG_STATUS.
	MSG_INIT = 'I',         // the config
	MSG_REINITIALIZE = 'R', // the config
	MSG_SHUTDOWN = 'S',     // u64 milliseconds
	MSG_BLOCK_SEND = 'B',   // one byte, on or off
	MSG_SIGNALS = 'G',      // one byte, on or off; the status is the number handled
	// To the broker.
	MSG_ADMITTED = 'A', // name, NUL, version, NUL, manifest
	MSG_REFUSED = 'X',  // the reason
	MSG_STATUS = 'Z',   // i32
	MSG_READY = 'Y',
	MSG_FAULT = 'T',
	MSG_LOG = 'L', // one byte of level, then the text
};

enum { TB_OK = 0, TB_BACKPRESSURE = -1, TB_CLOSED = -2, TB_BAD_ARGUMENT = -5, TB_UNSUPPORTED = -7 };

typedef struct {
	const uint8_t *ptr;
	size_t len;
} tb_slice;

typedef struct {
	uint32_t size, reserved;
	void *ctx;
	int32_t (*send)(void *, const uint8_t *, size_t);
	void (*wake)(void *);
	void (*log)(void *, uint32_t, const uint8_t *, size_t);
	void (*fault)(void *, const uint8_t *, size_t);
	tb_slice config;
	void (*ready)(void *);
	void *optional[3]; // a module must expect these to be NULL
} host_vtable;

typedef struct {
	uint32_t size, reserved;
	void *ctx;
	int32_t (*deliver)(void *, const uint8_t *, size_t);
	int32_t (*shutdown)(void *, uint64_t);
	int32_t (*reinitialize)(void *, const uint8_t *, size_t);
} module_vtable;

typedef int32_t (*init_function)(const host_vtable *, module_vtable *);

// admit.c
init_function admit(const char *path, const char *series);

// pipe.c
void pipe_open(void);
uint8_t *pipe_read(int *type, size_t *len);
void pipe_write(int type, const void *data, size_t len);
int pipe_write_frame(const void *frame, size_t len, const _Atomic int *closed);
void pipe_block_frames(int blocked);
void pipe_recheck(void);
void *allocate(size_t size);
void spawn(void *(*run)(void *), void *arg);
_Noreturn void refuse(const char *format, ...);

// signals.c
void establish(void);
int32_t raise_signals(int on);

#endif
