// This file does what a Rust host does, and much more often: it installs handlers
// without SA_ONSTACK, before or after the module has loaded, and has them run.
#include "loader.h"

#ifdef _WIN32

void establish(void) {}

int32_t raise_signals(int on) {
	(void)on;
	return TB_UNSUPPORTED;
}

#else

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static const int signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGWINCH, SIGPIPE, SIGPROF};
enum { COUNT = sizeof signals / sizeof *signals };

// The sizes are those of a Rust thread's alternate stack, and of macOS's usual limit.
enum { ALTERNATE_STACK = 8 << 10, GUARD = 64 << 10, OPEN_FILES = 256 };

static int established;
static _Atomic int raising;
static _Atomic int32_t handled;

// The handler needs more room than a goroutine's stack or the alternate stack has,
// so that running on either does harm every time, and not just now and then.
static void handle(int sig) {
	volatile char scratch[32 << 10];
	for (size_t i = 0; i < sizeof scratch; i += 8)
		scratch[i] = sig;
	handled++;
}

static void install_handlers(void) {
	struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};
	for (int i = 0; i < COUNT; i++)
		sigaction(signals[i], &action, NULL);
}

// establish sets the process up as a host that has been running for a while before
// it loads a module. The alternate stack has a guard below it, so an overflow is fatal.
void establish(void) {
	char *guard = mmap(NULL, GUARD + ALTERNATE_STACK, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
	stack_t stack = {.ss_sp = guard + GUARD, .ss_size = ALTERNATE_STACK};
	if (guard == MAP_FAILED || mprotect(stack.ss_sp, stack.ss_size, PROT_READ | PROT_WRITE) != 0 ||
	    sigaltstack(&stack, NULL) != 0)
		refuse("the loader cannot have an alternate stack of 8 KiB");
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = OPEN_FILES;
	if (setrlimit(RLIMIT_NOFILE, &files) != 0)
		refuse("the loader cannot set its limit on open files");
	install_handlers();
	established = 1;
}

// The kernel favours the main thread, so on Linux every thread is aimed at too.
static void raise_everywhere(int sig) {
	kill(getpid(), sig);
#ifdef __linux__
	DIR *threads = opendir("/proc/self/task");
	for (struct dirent *thread; threads && (thread = readdir(threads));)
		syscall(SYS_tgkill, getpid(), atoi(thread->d_name), sig);
	if (threads)
		closedir(threads);
#endif
}

static void *raise_until_stopped(void *unused) {
	for (int i = 0; raising; i = (i + 1) % COUNT) {
		raise_everywhere(SIGCHLD);
		raise_everywhere(signals[i]);
		usleep(200);
	}
	return unused;
}

// raise_signals starts or stops the thread that raises them. It returns how many
// have been handled, or TB_CLOSED if a handler is no longer as it was installed,
// its signal has been left blocked, or the limit that establish set has changed.
int32_t raise_signals(int on) {
	static pthread_t thread;
	if (on && !raising) {
		if (!established)
			install_handlers();
		raising = 1;
		if (pthread_create(&thread, NULL, raise_until_stopped, NULL) != 0)
			abort();
	} else if (!on && raising) {
		raising = 0;
		pthread_join(thread, NULL);
		sigset_t blocked; // this thread has been inside the module
		pthread_sigmask(SIG_BLOCK, NULL, &blocked);
		for (int i = 0; i < COUNT; i++) {
			struct sigaction now;
			sigaction(signals[i], NULL, &now);
			if (now.sa_handler != handle || (now.sa_flags & SA_ONSTACK) || sigismember(&blocked, signals[i]))
				return TB_CLOSED;
		}
		struct rlimit files;
		getrlimit(RLIMIT_NOFILE, &files);
		if (established && files.rlim_cur != OPEN_FILES)
			return TB_CLOSED;
	}
	return handled;
}

#endif
