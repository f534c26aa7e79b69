// The host's side of the ABI. Usage: loader LIBRARY SERIES [established]
#include "loader.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { MAX_FRAME = 16 << 20, MAX_LOG = 4096, WAKE_SECONDS = 5 };

// An instance is the state of one init call. It is never freed, since a module
// may use its callbacks until the process exits.
typedef struct {
	module_vtable module;
	_Atomic int closed; // stopped or faulted
	int delivery_ended; // it gets no more frames
	int woken;
} instance;

static pthread_mutex_t wake_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t wake_cond = PTHREAD_COND_INITIALIZER;

static void answer(int32_t status) { pipe_write(MSG_STATUS, &status, sizeof status); }

static void close_instance(instance *in) {
	in->closed = 1;
	pipe_recheck();
}

static int32_t host_send(void *ctx, const uint8_t *frame, size_t len) {
	if (!frame || len > MAX_FRAME)
		return TB_BAD_ARGUMENT;
	return pipe_write_frame(frame, len, &((instance *)ctx)->closed) ? TB_OK : TB_CLOSED;
}

static void host_wake(void *ctx) {
	pthread_mutex_lock(&wake_lock);
	((instance *)ctx)->woken = 1;
	pthread_cond_signal(&wake_cond);
	pthread_mutex_unlock(&wake_lock);
}

static void host_log(void *ctx, uint32_t level, const uint8_t *text, size_t len) {
	(void)ctx;
	uint8_t line[1 + MAX_LOG];
	if (!text)
		return;
	len = len < MAX_LOG ? len : MAX_LOG;
	line[0] = level >= 1 && level <= 4 ? level : 5;
	memcpy(line + 1, text, len);
	pipe_write(MSG_LOG, line, 1 + len);
}

static void host_fault(void *ctx, const uint8_t *text, size_t len) {
	(void)text, (void)len;
	if (!((instance *)ctx)->closed)
		pipe_write(MSG_FAULT, "", 0);
	close_instance(ctx);
}

static void host_ready(void *ctx) {
	if (!((instance *)ctx)->closed)
		pipe_write(MSG_READY, "", 0);
}

static int await_wake(instance *in) {
	struct timeval now;
	gettimeofday(&now, NULL);
	struct timespec deadline = {now.tv_sec + WAKE_SECONDS, now.tv_usec * 1000};
	pthread_mutex_lock(&wake_lock);
	while (!in->woken && pthread_cond_timedwait(&wake_cond, &wake_lock, &deadline) == 0) {
	}
	int woken = in->woken;
	in->woken = 0;
	pthread_mutex_unlock(&wake_lock);
	return woken;
}

static void deliver(instance *in, const uint8_t *frame, size_t len) {
	while (!in->delivery_ended && !in->closed) {
		int32_t status = in->module.deliver(in->module.ctx, frame, len);
		if (status != TB_BACKPRESSURE) {
			in->delivery_ended = status != TB_OK && status != TB_BAD_ARGUMENT;
			return;
		}
		if (!await_wake(in))
			host_fault(in, NULL, 0);
	}
}

static instance *start(init_function init, const uint8_t *config, size_t len) {
	instance *in = allocate(sizeof *in);
	host_vtable host = {sizeof host, 0, in, host_send, host_wake, host_log, host_fault, {config, len}, host_ready, {0}};
	module_vtable *out = &in->module;
	out->size = sizeof *out;
	int32_t status = init(&host, out);
	if (status != TB_OK)
		close_instance(in);
	else if (out->size < 32 || !out->ctx || !out->deliver || !out->shutdown || (out->size >= 40 && !out->reinitialize))
		refuse("the module's vtable is incomplete");
	answer(status);
	return in;
}

// discard spoils what was lent for one call, to expose a module that keeps it.
static void discard(uint8_t *data, size_t len) {
	static void *(*volatile spoil)(void *, int, size_t) = memset;
	free(spoil(data, 0, len));
}

typedef struct {
	instance *in;
	uint8_t *data;
	size_t len;
} command;

static void *reinitialize(void *arg) {
	command *c = arg;
	module_vtable *m = &c->in->module;
	int32_t status = m->size >= 40 ? m->reinitialize(m->ctx, c->data, c->len) : TB_UNSUPPORTED;
	discard(c->data, c->len);
	free(c);
	answer(status);
	return NULL;
}

static void *stop(void *arg) {
	command *c = arg;
	uint64_t deadline_ms;
	memcpy(&deadline_ms, c->data, sizeof deadline_ms);
	int32_t status = c->in->module.shutdown(c->in->module.ctx, deadline_ms);
	close_instance(c->in);
	free(c->data), free(c);
	answer(status);
	return NULL;
}

int main(int argc, char **argv) {
	if (argc != 3 && argc != 4) {
		fputs("usage: loader LIBRARY SERIES [established]\n", stderr);
		return 2;
	}
	pipe_open();
	if (argc == 4)
		establish();
	init_function init = admit(argv[1], argv[2]);
	for (instance *in = NULL;;) {
		int type;
		size_t len;
		uint8_t *data = pipe_read(&type, &len);
		if (type == MSG_REINITIALIZE || type == MSG_SHUTDOWN) {
			command *c = allocate(sizeof *c);
			*c = (command){in, data, len};
			in->delivery_ended |= type == MSG_SHUTDOWN;
			spawn(type == MSG_SHUTDOWN ? stop : reinitialize, c);
			continue;
		}
		if (type == MSG_FRAME)
			deliver(in, data, len);
		else if (type == MSG_INIT)
			in = start(init, data, len);
		else if (type == MSG_BLOCK_SEND)
			pipe_block_frames(data[0]), answer(TB_OK);
		else if (type == MSG_SIGNALS)
			answer(raise_signals(data[0]));
		discard(data, len);
	}
}
