// The two vtables of module ABI v1.
#ifndef TINYBUS_VTABLE_H
#define TINYBUS_VTABLE_H

#include <stddef.h>
#include <stdint.h>

enum { TB_OK = 0, TB_BAD_ARGUMENT = -5 };

typedef struct {
	const uint8_t *ptr;
	size_t len;
} tb_slice;

// The part that every host provides. Nothing here needs the later fields.
typedef struct {
	uint32_t size, reserved;
	void *ctx;
	int32_t (*send)(void *, const uint8_t *, size_t);
	void (*wake)(void *);
	void (*log)(void *, uint32_t, const uint8_t *, size_t);
	void (*fault)(void *, const uint8_t *, size_t);
	tb_slice config;
	void (*ready)(void *);
} tb_host_vtable;

typedef struct {
	uint32_t size, reserved;
	void *ctx;
	int32_t (*deliver)(void *, const uint8_t *, size_t);
	int32_t (*shutdown)(void *, uint64_t);
	int32_t (*reinitialize)(void *, const uint8_t *, size_t); // older hosts have no room for it
} tb_module_vtable;

_Static_assert(sizeof(tb_host_vtable) == 72 && sizeof(tb_module_vtable) == 40, "the vtables have fixed layouts");

// Go cannot call through a function pointer, so it calls these.
int32_t tb_send(tb_host_vtable *host, uint8_t *frame, size_t len);
void tb_wake(tb_host_vtable *host);
void tb_log(tb_host_vtable *host, uint32_t level, uint8_t *text, size_t len);
void tb_fault(tb_host_vtable *host);
void tb_ready(tb_host_vtable *host);

#endif
