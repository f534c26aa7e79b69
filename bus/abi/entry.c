// The functions that a host calls, and the calls back to it.
#include "_cgo_export.h"
#include "descriptor.h"
#include "shield.h"

static int32_t deliver(void *ctx, const uint8_t *frame, size_t len) {
	tb_shield shield = tb_shield_raise();
	int32_t status = tinybusGoDeliver((uintptr_t)ctx, (uint8_t *)frame, len);
	tb_shield_lower(&shield);
	return status;
}

static int32_t stop(void *ctx, uint64_t deadline_ms) {
	tb_shield shield = tb_shield_raise();
	int32_t status = tinybusGoShutdown((uintptr_t)ctx, deadline_ms);
	tb_shield_lower(&shield);
	return status;
}

static int32_t reinitialize(void *ctx, const uint8_t *config, size_t len) {
	tb_shield shield = tb_shield_raise();
	int32_t status = tinybusGoReinitialize((uintptr_t)ctx, (uint8_t *)config, len);
	tb_shield_lower(&shield);
	return status;
}

TINYBUS_EXPORT tb_slice tinybus_module_manifest_v1(void) {
	tb_slice manifest = {0};
	tb_shield shield = tb_shield_raise();
	tinybusGoManifest(&manifest);
	tb_shield_lower(&shield);
	return manifest;
}

TINYBUS_EXPORT int32_t tinybus_module_init_v1(const tb_host_vtable *host, tb_module_vtable *out) {
	const uint32_t short_size = offsetof(tb_module_vtable, reinitialize);
	if (!host || host->size < sizeof *host || !out || out->size < short_size)
		return TB_BAD_ARGUMENT;
	if (!host->send || !host->wake || !host->log || !host->fault || !host->ready)
		return TB_BAD_ARGUMENT;

	uintptr_t handle = 0;
	tb_shield shield = tb_shield_raise();
	int32_t status = tinybusGoInit((tb_host_vtable *)host, &handle);
	tb_shield_lower(&shield);
	if (status != TB_OK)
		return status;

	out->size = out->size >= sizeof *out ? sizeof *out : short_size;
	out->reserved = 0;
	out->ctx = (void *)handle;
	out->deliver = deliver;
	out->shutdown = stop;
	if (out->size > short_size)
		out->reinitialize = reinitialize;
	return TB_OK;
}

int32_t tb_send(tb_host_vtable *host, uint8_t *frame, size_t len) { return host->send(host->ctx, frame, len); }
void tb_wake(tb_host_vtable *host) { host->wake(host->ctx); }
void tb_log(tb_host_vtable *host, uint32_t level, uint8_t *text, size_t len) { host->log(host->ctx, level, text, len); }
void tb_fault(tb_host_vtable *host) { host->fault(host->ctx, NULL, 0); }
void tb_ready(tb_host_vtable *host) { host->ready(host->ctx); }
