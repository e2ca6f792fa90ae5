// SPDX-License-Identifier: MIT
#include <errno.h>
#include <search.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util.h"

struct guard {
	struct surroundings surroundings;
	jmp_buf back;
};

/* The order in which a pool gives things back. A drop function may look at plain memory. */
enum rank {
	RANK_THREADS,
	RANK_OBJECT,
	RANK_MAPPING,
	RANK_MEMORY,
	NR_RANKS,
};

struct holding {
	void *thing;
	enum rank rank;
	drop_fn *drop;
	size_t bytes;
};

static __thread struct guard *innermost;

bool guard_call(struct surroundings surroundings, void (*fn)(void *argument),
		void *argument)
{
	struct guard guard = { surroundings }, *outer = innermost;

	if (setjmp(guard.back)) {
		innermost = outer;
		return false;
	}
	innermost = &guard;
	fn(argument);
	innermost = outer;
	return true;
}

struct surroundings guard_surroundings(void)
{
	return innermost ? innermost->surroundings : (struct surroundings){};
}

void out_of_memory(void)
{
	/* Only a test calls in without a guard. */
	if (!innermost)
		__builtin_trap();
	longjmp(innermost->back, 1);
}

void *must(void *made)
{
	if (!made)
		out_of_memory();
	return made;
}

static int compare_holdings(const void *a, const void *b)
{
	const struct holding *left = a, *right = b;

	return COMPARE((uintptr_t)left->thing, (uintptr_t)right->thing);
}

static void holding_drop(const struct holding *holding)
{
	if (holding->rank == RANK_MAPPING)
		munmap(holding->thing, holding->bytes);
	else
		holding->drop(holding->thing);
}

static void *holding_add(struct holding wanted)
{
	struct pool *pool = guard_surroundings().pool;
	struct holding *holding, **slot = NULL;

	if (!pool || !wanted.thing)
		return wanted.thing;
	holding = malloc(sizeof(*holding));
	if (holding) {
		*holding = wanted;
		pthread_mutex_lock(&pool->lock);
		slot = tsearch(holding, &pool->holdings, compare_holdings);
		if (slot && *slot == holding)
			holding = NULL;
		pthread_mutex_unlock(&pool->lock);
	}
	free(holding);
	if (slot)
		return wanted.thing;
	untrack(wanted.thing);
	holding_drop(&wanted);
	out_of_memory();
}

void untrack(const void *thing)
{
	struct holding *holding = NULL, **slot, key = { (void *)thing };
	struct pool *pool = guard_surroundings().pool;

	if (!pool || !thing)
		return;
	pthread_mutex_lock(&pool->lock);
	slot = tfind(&key, &pool->holdings, compare_holdings);
	if (slot) {
		holding = *slot;
		tdelete(&key, &pool->holdings, compare_holdings);
	}
	pthread_mutex_unlock(&pool->lock);
	free(holding);
}

void *track(void *thing, drop_fn *drop)
{
	return holding_add((struct holding){
		thing, drop == free ? RANK_MEMORY : RANK_OBJECT, drop });
}

void track_first(void *thing, drop_fn *stop)
{
	holding_add((struct holding){ thing, RANK_THREADS, stop });
}

void track_mapping(void *address, size_t bytes)
{
	holding_add((struct holding){ address, RANK_MAPPING, NULL, bytes });
}

/* Odd, so that it is the address of nothing else that is noted. */
static void *key_of_fd(int fd)
{
	return (void *)(2 * (uintptr_t)fd + 1);
}

static void drop_fd(void *key)
{
	close((int)((uintptr_t)key / 2));
}

int track_fd(int fd)
{
	if (fd >= 0)
		track(key_of_fd(fd), drop_fd);
	return fd;
}

static void keep_key(void *key)
{
}

static void drop_tree(void *root)
{
	tdestroy(*(void **)root, keep_key);
	*(void **)root = NULL;
}

void track_tree(void **root)
{
	track(root, drop_tree);
}

void *owned(void *memory)
{
	return must(track(memory, free));
}

void release(void *memory)
{
	untrack(memory);
	free(memory);
}

void release_fd(int fd)
{
	int error = errno;

	if (fd < 0)
		return;
	untrack(key_of_fd(fd));
	close(fd);
	errno = error;
}

void release_mapping(void *address, size_t bytes)
{
	untrack(address);
	munmap(address, bytes);
}

void pool_init(struct pool *pool)
{
	*pool = (struct pool){ PTHREAD_MUTEX_INITIALIZER };
}

struct sweep {
	enum rank rank;
	/* For threads: the first that is found, as they change the tree until they have ended. */
	struct holding *found;
};

static void sweep_holding(const void *node, VISIT visit, void *context)
{
	struct holding *holding = *(struct holding *const *)node;
	struct sweep *sweep = context;

	if ((visit != postorder && visit != leaf) ||
	    holding->rank != sweep->rank)
		return;
	if (sweep->rank == RANK_THREADS)
		sweep->found = holding;
	else
		holding_drop(holding);
}

static bool pool_stop_threads(struct pool *pool)
{
	struct sweep sweep = { RANK_THREADS };

	pthread_mutex_lock(&pool->lock);
	twalk_r(pool->holdings, sweep_holding, &sweep);
	if (sweep.found)
		tdelete(sweep.found, &pool->holdings, compare_holdings);
	pthread_mutex_unlock(&pool->lock);
	if (!sweep.found)
		return false;
	holding_drop(sweep.found);
	free(sweep.found);
	return true;
}

void pool_release(struct pool *pool)
{
	struct sweep sweep;

	while (pool_stop_threads(pool))
		continue;
	for (sweep.rank = RANK_OBJECT; sweep.rank < NR_RANKS; sweep.rank++)
		twalk_r(pool->holdings, sweep_holding, &sweep);
	tdestroy(pool->holdings, free);
	pool->holdings = NULL;
}
