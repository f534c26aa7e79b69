#include "descriptor.h"

// The Makefile sets this from the git tag, along with internal/version.
#ifndef TINYEVENTQUEUES_VERSION
#define TINYEVENTQUEUES_VERSION "0.0.0-dev"
#endif

TINYBUS_DESCRIPTOR("tinyeventqueues", TINYEVENTQUEUES_VERSION);
