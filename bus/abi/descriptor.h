// The descriptor that a TinyBus host reads before it runs any of a module's code.
//
// A module defines it once, in a C file of its main package:
//
//     #include "descriptor.h"
//     TINYBUS_DESCRIPTOR("notes", "0.4.0");
//
// It is C with a static initialiser because the host may read it before the Go
// runtime has started. The macros below can be set with -D.
#ifndef TINYBUS_DESCRIPTOR_H
#define TINYBUS_DESCRIPTOR_H

#include <stdint.h>

// A host admits only modules of its own series.
#ifndef TINYBUS_SERIES_MAJOR
#define TINYBUS_SERIES_MAJOR 0
#endif
#ifndef TINYBUS_SERIES_MINOR
#define TINYBUS_SERIES_MINOR 3
#endif

// This stands where a Rust module names its rustc.
#ifndef TINYBUS_COMPILER
#define TINYBUS_COMPILER "go"
#endif

// The triple is the host's, so it says msvc even when MinGW builds the module.
#ifndef TINYBUS_TRIPLE
#if defined(__x86_64__)
#define TINYBUS_ARCH "x86_64"
#elif defined(__aarch64__)
#define TINYBUS_ARCH "aarch64"
#else
#error "define TINYBUS_TRIPLE as the Rust target triple of the host"
#endif
#if defined(_WIN32)
#define TINYBUS_TRIPLE TINYBUS_ARCH "-pc-windows-msvc"
#elif defined(__APPLE__)
#define TINYBUS_TRIPLE TINYBUS_ARCH "-apple-darwin"
#else
#define TINYBUS_TRIPLE TINYBUS_ARCH "-unknown-linux-gnu"
#endif
#endif

#ifdef _WIN32
#define TINYBUS_EXPORT __declspec(dllexport)
#else
#define TINYBUS_EXPORT __attribute__((visibility("default")))
#endif

typedef struct {
	uint64_t magic;
	uint32_t abi_revision, descriptor_size, flags, pointer_width;
	uint32_t tinybus_major, tinybus_minor, tinybus_patch, padding;
	uint64_t tinybus_feature_bits;
	char target_triple[64], rustc_version[48], module_name[64], module_version[32];
} tb_descriptor;

_Static_assert(sizeof(tb_descriptor) == 256, "the descriptor has a fixed layout");

enum { TB_PANICS_UNWIND = 1, TB_LITTLE_ENDIAN = 4 };

#define TINYBUS_DESCRIPTOR(name, version)                                    \
	_Static_assert(sizeof(version) <= 33, "a version has at most 32 bytes"); \
	TINYBUS_EXPORT const tb_descriptor TINYBUS_MODULE_ABI_V1 = {             \
		.magic = 0x01444F4D53554254,                                         \
		.abi_revision = 1,                                                   \
		.descriptor_size = sizeof(tb_descriptor),                            \
		.flags = TB_PANICS_UNWIND | TB_LITTLE_ENDIAN,                        \
		.pointer_width = 8 * sizeof(void *),                                 \
		.tinybus_major = TINYBUS_SERIES_MAJOR,                               \
		.tinybus_minor = TINYBUS_SERIES_MINOR,                               \
		.target_triple = TINYBUS_TRIPLE,                                     \
		.rustc_version = TINYBUS_COMPILER,                                   \
		.module_name = name,                                                 \
		.module_version = version,                                           \
	}

#endif
