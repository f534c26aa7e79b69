#include "_cgo_export.h"

int32_t tinybus_module_init_v1(const tb_host_vtable *, tb_module_vtable *);

static int32_t on_send(void *ctx, const uint8_t *frame, size_t len) { return chostSend((uintptr_t)ctx, (void *)frame, len); }
static void on_wake(void *ctx) { chostNote((uintptr_t)ctx, 'w', NULL, 0); }
static void on_ready(void *ctx) { chostNote((uintptr_t)ctx, 'r', NULL, 0); }
static void on_fault(void *ctx, const uint8_t *text, size_t len) { chostNote((uintptr_t)ctx, 'f', (void *)text, len); }
static void on_log(void *ctx, uint32_t level, const uint8_t *text, size_t len) {
	chostNote((uintptr_t)ctx, '0' + level, (void *)text, len);
}

int32_t chost_init(uintptr_t ctx, uint32_t size, void *config, size_t len, tb_module_vtable *out) {
	tb_host_vtable host = {size, 0, (void *)ctx, on_send, on_wake, on_log, on_fault, {config, len}, on_ready};
	return tinybus_module_init_v1(&host, out);
}

int32_t chost_deliver(tb_module_vtable *m, void *frame, size_t len) { return m->deliver(m->ctx, frame, len); }
int32_t chost_reinitialize(tb_module_vtable *m, void *config, size_t len) { return m->reinitialize(m->ctx, config, len); }
int32_t chost_shutdown(tb_module_vtable *m, uint64_t deadline_ms) { return m->shutdown(m->ctx, deadline_ms); }
