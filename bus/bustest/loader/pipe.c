// The pipes to the broker. One thread writes, so that messages which pile up
// share a system call.
#include "loader.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { QUEUE_FRAMES = 256, HEAD = 5 };

typedef struct {
	uint8_t *bytes;
	size_t len, cap;
} buffer;

static int out_fd, frames, blocked, exiting;
static buffer queue;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER, room = PTHREAD_COND_INITIALIZER;

void *allocate(size_t size) {
	void *memory = calloc(1, size + 1);
	if (!memory)
		abort();
	return memory;
}

void spawn(void *(*run)(void *), void *arg) {
	pthread_t thread;
	if (pthread_create(&thread, NULL, run, arg) != 0)
		abort();
	pthread_detach(thread);
}

static void *write_all(void *unused) {
	for (buffer batch = {0};; batch.len = 0) {
		pthread_mutex_lock(&lock);
		while (queue.len == 0)
			pthread_cond_wait(&filled, &lock);
		buffer empty = batch;
		int last = exiting;
		batch = queue, queue = empty, frames = 0;
		pthread_cond_broadcast(&room);
		pthread_mutex_unlock(&lock);

		for (size_t done = 0; done < batch.len;) {
			long n = write(out_fd, batch.bytes + done, batch.len - done);
			if (n < 0 && errno != EINTR)
				_exit(1);
			done += n < 0 ? 0 : n;
		}
		if (last)
			_exit(1);
	}
	return unused;
}

// pipe_open points standard output at standard error, where the broker sees
// whatever a module prints.
void pipe_open(void) {
	out_fd = dup(1);
	dup2(2, 1);
#ifdef _WIN32
	_setmode(0, _O_BINARY);
	_setmode(out_fd, _O_BINARY);
#endif
	setvbuf(stdin, NULL, _IOFBF, 1 << 16);
	spawn(write_all, NULL);
}

// pipe_read returns a message for the caller to free. When the broker hangs up,
// the process ends without a shutdown, as some hosts do.
uint8_t *pipe_read(int *type, size_t *len) {
	uint8_t head[HEAD];
	uint32_t size;
	if (fread(head, 1, HEAD, stdin) != HEAD)
		_exit(0);
	memcpy(&size, head + 1, sizeof size);
	uint8_t *data = allocate(size);
	if (fread(data, 1, size, stdin) != size)
		_exit(0);
	*type = head[0], *len = size;
	return data;
}

static void append(int type, const void *data, uint32_t len) {
	if (queue.cap - queue.len < (size_t)len + HEAD) {
		queue.cap = 2 * (queue.len + len + HEAD);
		if (!(queue.bytes = realloc(queue.bytes, queue.cap)))
			abort();
	}
	uint8_t *at = queue.bytes + queue.len;
	at[0] = type;
	memcpy(at + 1, &len, sizeof len);
	memcpy(at + HEAD, data, len);
	queue.len += HEAD + len;
}

void pipe_write(int type, const void *data, size_t len) {
	pthread_mutex_lock(&lock);
	append(type, data, len);
	exiting |= type == MSG_REFUSED;
	pthread_mutex_unlock(&lock);
	pthread_cond_signal(&filled);
}

// pipe_write_frame waits for room, and returns 0 if *closed is set first.
int pipe_write_frame(const void *frame, size_t len, const _Atomic int *closed) {
	pthread_mutex_lock(&lock);
	while (!*closed && (blocked || frames >= QUEUE_FRAMES))
		pthread_cond_wait(&room, &lock);
	int open = !*closed;
	if (open)
		append(MSG_FRAME, frame, len), frames++;
	pthread_mutex_unlock(&lock);
	pthread_cond_signal(&filled);
	return open;
}

// pipe_recheck has waiting writers look again at what they are waiting for.
void pipe_recheck(void) {
	pthread_mutex_lock(&lock);
	pthread_cond_broadcast(&room);
	pthread_mutex_unlock(&lock);
}

void pipe_block_frames(int on) {
	pthread_mutex_lock(&lock);
	blocked = on;
	pthread_mutex_unlock(&lock);
	pipe_recheck();
}

_Noreturn void refuse(const char *format, ...) {
	char reason[1024];
	va_list args;
	va_start(args, format);
	vsnprintf(reason, sizeof reason, format, args);
	va_end(args);
	pipe_write(MSG_REFUSED, reason, strlen(reason));
	for (;;)
		sleep(1); // the writer exits once the reason is out
}
