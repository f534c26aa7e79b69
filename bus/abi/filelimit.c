//go:build unix

// Go raises the soft limit on open files as it starts. The limit is the whole
// process's, and a host that uses select, or starts programs that do, relies on it
// being low. So it is noted before Go starts, and put back afterwards.
#include <sys/resource.h>

static struct rlimit hosts;
static int noted;

// The priority runs this ahead of the constructor that starts Go. macOS ignores it,
// but there too Go raises the limit later, on a thread that it has yet to start.
__attribute__((constructor(101))) static void note_file_limit(void) { noted = getrlimit(RLIMIT_NOFILE, &hosts) == 0; }

__attribute__((visibility("hidden"))) void tb_restore_file_limit(void) {
	struct rlimit now;
	if (!noted || getrlimit(RLIMIT_NOFILE, &now) != 0)
		return;
#ifdef __linux__
	// Go sets exactly this value, so any other is a change that the host has made since.
	if (now.rlim_cur != now.rlim_max - 1)
		return;
#endif
	now.rlim_cur = hosts.rlim_cur;
	setrlimit(RLIMIT_NOFILE, &now);
}
