// A storm does what a Rust host does, and much more often: it installs handlers
// after the module has loaded, without SA_ONSTACK, and has them run.
#include "loader.h"

#ifdef _WIN32

int32_t storm(int on) {
	(void)on;
	return TB_UNSUPPORTED;
}

#else

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const int signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGWINCH, SIGPIPE, SIGPROF};
enum { COUNT = sizeof signals / sizeof *signals };

static _Atomic int raging;
static _Atomic int32_t handled;

// The handler needs more stack than a goroutine has, so that running on one
// does harm every time, and not just now and then.
static void handle(int sig) {
	volatile char scratch[32 << 10];
	for (size_t i = 0; i < sizeof scratch; i += 8)
		scratch[i] = sig;
	handled++;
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

static void *rage(void *unused) {
	for (int i = 0; raging; i = (i + 1) % COUNT) {
		raise_everywhere(SIGCHLD);
		raise_everywhere(signals[i]);
		usleep(200);
	}
	return unused;
}

// storm returns how many signals have been handled, or TB_CLOSED if a handler is
// no longer as it was installed or its signal has been left blocked.
int32_t storm(int on) {
	static pthread_t thread;
	if (on && !raging) {
		struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};
		for (int i = 0; i < COUNT; i++)
			sigaction(signals[i], &action, NULL);
		raging = 1;
		if (pthread_create(&thread, NULL, rage, NULL) != 0)
			abort();
	} else if (!on && raging) {
		raging = 0;
		pthread_join(thread, NULL);
		sigset_t blocked; // this thread has been inside the module
		pthread_sigmask(SIG_BLOCK, NULL, &blocked);
		for (int i = 0; i < COUNT; i++) {
			struct sigaction now;
			sigaction(signals[i], NULL, &now);
			if (now.sa_handler != handle || (now.sa_flags & SA_ONSTACK) || sigismember(&blocked, signals[i]))
				return TB_CLOSED;
		}
	}
	return handled;
}

#endif
