/* SPDX-License-Identifier: MIT */
/*
 * How code that prints nothing and never exits reports, and survives a lack of memory.
 *
 * Decoding allocates in hundreds of places, deep in callbacks. So, as in libjpeg, no caller
 * checks. Each entry into a library runs under a guard, and an allocation that fails jumps
 * back to it. That would leak all that the frames between were holding, so whatever is taken
 * under a guard is noted in its pool, which can give everything back without looking at the
 * half-built structures. After such a jump an object can only be closed.
 *
 * The innermost guard is known through a thread's own variable, which is NULL between calls.
 * The command runs under one guard without a pool, and nothing is noted then.
 */
#ifndef CST_GUARD_H
#define CST_GUARD_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

struct pool {
	pthread_mutex_t lock;
	/* A tree for tsearch(). */
	void *holdings;
};

/* Either function may be NULL. */
struct listener {
	/* @text is one sentence. A failure's cause comes before the advice on it. */
	void (*say)(const char *text, bool is_failure, void *context);
	/* Of a long decode; then once with -1. @lists: the caller prints as it goes. */
	void (*progress)(int percent, bool lists);
	void *context;
};

/* Either may be NULL. */
struct surroundings {
	struct pool *pool;
	const struct listener *listener;
};

/* Calls @fn. Returns false if that ran out of memory. */
bool guard_call(struct surroundings surroundings, void (*fn)(void *argument),
		void *argument);
/* Those of the innermost guard, for a new thread to take. */
struct surroundings guard_surroundings(void);
__attribute__((noreturn)) void out_of_memory(void);

void pool_init(struct pool *pool);
/* Gives back all that is noted in it. */
void pool_release(struct pool *pool);

/* Unwinds if @made is NULL. */
void *must(void *made) __attribute__((returns_nonnull));

typedef void drop_fn(void *thing);

/* These note @thing, which may be NULL, and return it. If they cannot, they drop it and unwind. */
void *track(void *thing, drop_fn *drop);
/* For threads, which must end before anything that they use goes. */
void track_first(void *thing, drop_fn *stop);
void track_mapping(void *address, size_t bytes);
/* A negative one is returned as it is, with errno. */
int track_fd(int fd);
/* For the root of a tree of tsearch(); its keys are left alone. */
void track_tree(void **root);
void untrack(const void *thing);

/* For what malloc() and its like return. */
void *owned(void *memory) __attribute__((returns_nonnull));
void release(void *memory);
void release_fd(int fd);
void release_mapping(void *address, size_t bytes);

/* For what has a function of its own to free it. DEFINE_DROP() must come first. */
#define DEFINE_DROP(fn)                    \
	static void drop_##fn(void *thing) \
	{                                  \
		fn(thing);                 \
	}
#define owned_by(fn, thing)   track(must(thing), drop_##fn)
#define release_by(fn, thing) (untrack(thing), fn(thing))

#endif /* CST_GUARD_H */
