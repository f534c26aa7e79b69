// A shield keeps the host's signal handlers off a thread while it runs Go.
// shield.c says why and how.
#ifndef TINYBUS_SHIELD_H
#define TINYBUS_SHIELD_H

#ifdef _WIN32

// Windows runs its console handlers on threads of their own.
typedef int tb_shield;
static inline tb_shield tb_shield_raise(void) { return 0; }
static inline void tb_shield_lower(tb_shield *shield) { (void)shield; }

#else

#include <signal.h>

typedef struct {
	sigset_t host_mask;
	int first_call;
} tb_shield;

tb_shield tb_shield_raise(void);
void tb_shield_lower(tb_shield *shield);

#endif
#endif
