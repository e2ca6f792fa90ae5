// SPDX-License-Identifier: GPL-2.0-only
/* Ways to die. A test finds each line by its comment. usage: crashes CASE */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "subject.h"

#define NOWHERE 0x4140

struct peer {
	long name[2];
	void (*on_data)(void);
};

static inline __attribute__((always_inline)) void fill(long *words, long count)
{
	while (count--)
		*words++ = NOWHERE; /* fill */
}

SEPARATE static void echo(void)
{
	keep(1);
}

SEPARATE void set_name(struct peer *peer, long words);

void set_name(struct peer *peer, long words)
{
	fill((long *)peer, words); /* set_name */
	keep(words);
}

SEPARATE static void pump(struct peer *peer)
{
	peer->on_data(); /* pump */
	keep(2);
}

SEPARATE static void spoil_pointer(void)
{
	struct peer peer = { .on_data = echo };
	long round;

	for (round = 0; round < 5; round++) {
		set_name(&peer, round < 4 ? 2 : 3);
		pump(&peer); /* spoil_pointer */
	}
}

/* Its own return address, and all the frames above. */
SEPARATE static void smash(void)
{
	set_name(__builtin_frame_address(0), 32);
	keep(3);
} /* smash */

SEPARATE static void *store(void *unused)
{
	struct peer *peer = (struct peer *)NOWHERE;

	__asm__("" : "+r"(peer));
	set_name(peer, 1); /* store */
	keep(4);
	return unused;
}

static void give_up(int number)
{
	signal(number, SIG_DFL);
	raise(number);
}

int main(int argc, char **argv)
{
	pthread_t other;

	if (!strcmp(argv[1], "pointer"))
		spoil_pointer(); /* main */
	if (!strcmp(argv[1], "smash"))
		smash();
	if (!strcmp(argv[1], "abort"))
		abort();
	if (!strcmp(argv[1], "thread") &&
	    !pthread_create(&other, NULL, store, NULL))
		pause();
	if (!strcmp(argv[1], "handled"))
		sigaction(SIGSEGV,
			  &(struct sigaction){ .sa_handler = give_up,
					       .sa_flags = SA_NODEFER },
			  NULL);
	if (strcmp(argv[1], "none") != 0)
		store(NULL);
	return 0;
}
