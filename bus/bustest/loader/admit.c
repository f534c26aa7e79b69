// The admission checks that need the library open, in a real host's order.
#include "loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __aarch64__
#define ARCH "aarch64"
#else
#define ARCH "x86_64"
#endif

#ifdef _WIN32
#include <windows.h>
#define TRIPLE ARCH "-pc-windows-msvc"
static void *open_library(const char *path) {
	void *library = LoadLibraryExA(path, NULL, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32);
	if (!library)
		refuse("the library does not open: error %lu", GetLastError());
	return library;
}
#define dlsym(library, name) ((void *)GetProcAddress(library, name))
#else
#include <dlfcn.h>
#ifdef __APPLE__
#define TRIPLE ARCH "-apple-darwin"
#else
#define TRIPLE ARCH "-unknown-linux-gnu"
#endif
static void *open_library(const char *path) {
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		refuse("the library does not open: %s", dlerror());
	return library;
}
#endif

static void *symbol(void *library, const char *name) {
	void *address = dlsym(library, name);
	if (!address)
		refuse("the library does not export %s", name);
	return address;
}

static uint32_t u32(const char *descriptor, int offset) {
	uint32_t value;
	memcpy(&value, descriptor + offset, sizeof value);
	return value;
}

static char *text(const char *descriptor, int offset, size_t size) {
	return memcpy(allocate(size + 1), descriptor + offset, size);
}

static void check_token(const char *field, const char *token, size_t limit) {
	size_t len = strlen(token);
	if (len == 0 || len > limit ||
	    strspn(token, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._+-") != len)
		refuse("%s is not 1 to %d safe characters", field, (int)limit);
}

static void check_descriptor(const char *d, const char *series) {
	unsigned major, minor;
	if (sscanf(series, "%u.%u", &major, &minor) != 2)
		refuse("the host's series must look like 0.3");
	if (memcmp(d, "TBUSMOD\x01", 8) != 0)
		refuse("magic is wrong");
	if (u32(d, 8) != 1)
		refuse("abi_revision is %u", u32(d, 8));
	if (u32(d, 12) < 256 || u32(d, 12) > 4096)
		refuse("descriptor_size is %u", u32(d, 12));
	if (u32(d, 20) != 8 * sizeof(void *))
		refuse("pointer_width is %u", u32(d, 20));
	if (!(u32(d, 16) & 4))
		refuse("flags do not say little endian");
	if (strncmp(d + 48, TRIPLE, 64) != 0)
		refuse("target_triple is %.64s, and the host's is " TRIPLE, d + 48);
	if (!(u32(d, 16) & 1))
		refuse("flags do not say that panics unwind");
	if (u32(d, 24) != major || (major == 0 && u32(d, 28) != minor))
		refuse("the TinyBus series is %u.%u, and the host's is %s", u32(d, 24), u32(d, 28), series);
	if ((u32(d, 40) & ~8u) || u32(d, 44)) // a host that loads modules is sure to have that feature only
		refuse("tinybus_feature_bits has one that the host lacks");
}

// admit tells the broker what the library says it is, or exits with a refusal.
init_function admit(const char *path, const char *series) {
	void *library = open_library(path);
	const char *descriptor = symbol(library, "TINYBUS_MODULE_ABI_V1");
	check_descriptor(descriptor, series);

	tb_slice manifest = ((tb_slice(*)(void))symbol(library, "tinybus_module_manifest_v1"))();
	if (!manifest.ptr || manifest.len > 1 << 20)
		refuse("the manifest is NULL or over 1 MiB");
	init_function init = (init_function)symbol(library, "tinybus_module_init_v1");

	char *compiler = text(descriptor, 112, 48), *name = text(descriptor, 160, 64), *version = text(descriptor, 224, 32);
	check_token("rustc_version", compiler, 32);
	check_token("module_name", name, 64);
	check_token("module_version", version, 32);

	char *message = allocate(64 + 1 + 32 + 1 + manifest.len);
	int used = sprintf(message, "%s%c%s%c", name, 0, version, 0);
	memcpy(message + used, manifest.ptr, manifest.len);
	pipe_write(MSG_ADMITTED, message, used + manifest.len);
	free(message), free(compiler), free(name), free(version);
	return init;
}
