//go:build unix

// A handler installed without SA_ONSTACK runs on whatever stack its thread is
// using, and a goroutine's is too small for it. Go's own remedy is to add that flag
// to the handlers that exist when it loads. That misses the ones that a host
// installs later, and moves the others to the thread's alternate stack, which in a
// Rust host is 8 KiB and overflows when three signals nest.
//
// So the host's handlers stay as they are, and their signals are blocked wherever
// Go code runs: for good on Go's threads, and on a host's thread for the length of
// a call. The kernel then gives each signal to a thread that can take it.
//
// Blocking is not enough by itself, because Go unblocks SIGCHLD and SIGPROF as it
// adopts a thread, and has no hook there. But it unblocks SIGURG in the same
// call, while still on the system stack, and the SIGURG handler is Go's own. So a
// thread is left with a marked SIGURG pending, whose delivery blocks them again.
//
// Only Linux lets the linker intercept Go's calls of sigaction and pthread_create.
// On macOS Go adds its flag, and its threads are not shielded. That system offers a
// process's signals to its threads oldest first, so Go's get one only if every
// thread that the host had at load blocks it.
#define _GNU_SOURCE
#include "shield.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

// Go needs the faults, which belong to the thread that causes them, and SIGURG,
// which preempts goroutines. It does not need SIGPIPE: while that is blocked, a
// write to a closed pipe or socket fails with EPIPE, as Go expects.
static int go_needs(int sig) {
	return sig == SIGSEGV || sig == SIGBUS || sig == SIGFPE || sig == SIGILL || sig == SIGTRAP || sig == SIGSYS ||
	       sig == SIGABRT || sig == SIGURG;
}

// add_host_signals adds all but the signals that Go needs. It adds them one at a
// time because the set in a signal's context is the kernel's, shorter than a sigset_t.
static void add_host_signals(sigset_t *set) {
	int saved = errno; // libc refuses the numbers that it keeps for itself
	for (int sig = 1; sig < NSIG; sig++) {
		if (!go_needs(sig))
			sigaddset(set, sig);
	}
	errno = saved;
}

static sigset_t host_signals;
static pthread_once_t once = PTHREAD_ONCE_INIT;

#ifdef __linux__

#include <link.h>
#include <sys/auxv.h>
#include <ucontext.h>

// in_library reports whether this code is in a library, and not in a program of Go's own.
static int in_library(void) {
	extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));
	return (uintptr_t)&__ehdr_start + __ehdr_start.e_phoff != getauxval(AT_PHDR);
}

int __real_sigaction(int, const struct sigaction *, struct sigaction *);

// The linker sends this library's calls of sigaction here, and nobody else's. Go
// may read any handler, but changes only those of the signals that it needs.
__attribute__((visibility("hidden"))) int __wrap_sigaction(int sig, const struct sigaction *action,
                                                           struct sigaction *old) {
	return __real_sigaction(sig, go_needs(sig) || !in_library() ? action : NULL, old);
}

static int sigurg_chained; // on_sigurg is installed, which happens only in a library
static struct sigaction go_sigurg;

static void queue_marked(void) {
	pthread_sigqueue(pthread_self(), SIGURG, (union sigval){.sival_ptr = &sigurg_chained});
}

static void on_sigurg(int sig, siginfo_t *info, void *context) {
	if (info->si_code == SI_QUEUE && info->si_value.sival_ptr == &sigurg_chained) {
		sigset_t *resumed = &((ucontext_t *)context)->uc_sigmask;
		if (sigismember(resumed, SIGCHLD) && !sigismember(resumed, SIGPROF)) {
			// A pending SIGCHLD got in first, and its handler's return would undo
			// the change. Come back after that.
			sigaddset(resumed, SIGURG);
			queue_marked();
		} else {
			add_host_signals(resumed);
		}
	}
	go_sigurg.sa_sigaction(sig, info, context);
}

// set_up first runs as Go starts its first thread, which in a library is just
// after it has installed its handlers.
static void set_up(void) {
	add_host_signals(&host_signals);
	if (!in_library())
		return;
	if (sigaction(SIGURG, NULL, &go_sigurg) != 0 || !(go_sigurg.sa_flags & SA_SIGINFO))
		return;
	struct sigaction chained = go_sigurg;
	chained.sa_sigaction = on_sigurg;
	sigurg_chained = sigaction(SIGURG, &chained, NULL) == 0;
}

static void mask_sigurg(int how) {
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGURG);
	pthread_sigmask(how, &set, NULL);
}

static void await_adoption(void) {
	if (sigurg_chained) {
		mask_sigurg(SIG_BLOCK);
		queue_marked();
	}
}

// If Go never took the marked signal, it must not arrive after the host's mask
// is back.
static void end_adoption(void) { mask_sigurg(SIG_UNBLOCK); }

typedef struct {
	void *(*run)(void *);
	void *arg;
} thread_start;

static void *start_shielded(void *boxed) {
	thread_start start = *(thread_start *)boxed;
	free(boxed);
	pthread_sigmask(SIG_BLOCK, &host_signals, NULL);
	await_adoption();
	return start.run(start.arg);
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

// The linker sends this library's calls of pthread_create here, and nobody else's.
__attribute__((visibility("hidden"))) int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attr,
                                                                void *(*run)(void *), void *arg) {
	pthread_once(&once, set_up);
	if (!sigurg_chained)
		return __real_pthread_create(thread, attr, run, arg);
	thread_start *start = malloc(sizeof *start);
	if (!start)
		return EAGAIN;
	*start = (thread_start){run, arg};
	int err = __real_pthread_create(thread, attr, start_shielded, start);
	if (err != 0)
		free(start);
	return err;
}

#else

static void set_up(void) { add_host_signals(&host_signals); }
static void await_adoption(void) {}
static void end_adoption(void) {}

#endif

tb_shield tb_shield_raise(void) {
	static __thread int adopted; // Go adopts a host's thread on its first call, and keeps it
	tb_shield shield = {.first_call = !adopted};
	pthread_once(&once, set_up);
	pthread_sigmask(SIG_BLOCK, &host_signals, &shield.host_mask);
	if (shield.first_call)
		await_adoption();
	adopted = 1;
	return shield;
}

void tb_shield_lower(tb_shield *shield) {
	if (shield->first_call)
		end_adoption();
	pthread_sigmask(SIG_SETMASK, &shield->host_mask, NULL);
}
