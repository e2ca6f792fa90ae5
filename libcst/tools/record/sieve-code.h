/* SPDX-License-Identifier: MIT */
/* The code and the mappings that each batch of a sieve needs. */
#ifndef CST_SIEVE_CODE_H
#define CST_SIEVE_CODE_H

#include <pthread.h>

#include "cstfile.h"

struct held_event {
	struct task_event is;
	/* When its process was first found to be gone, or 0. */
	uint64_t gone_ns;
	bool is_written;
};

struct held_chunk {
	enum chunk_type type;
	struct bytes payload;
};

/* The thread that saves code adds to it, and the one that reads trace takes from it. */
struct sieve_code {
	pthread_mutex_t lock;
	DECLARE_VEC(struct held_chunk) images;
	size_t image_bytes;
	DECLARE_VEC(struct held_event) events;
};

void sieve_code_open(struct sieve_code *code, struct writer *out);
void sieve_code_release(struct sieve_code *code);
/* All of it. Returns the bytes of the images. */
size_t sieve_code_copy(struct sieve_code *code, struct writer *batch);
/* Those events that the capture does not have yet. */
void sieve_code_commit(struct sieve_code *code, struct writer *out);
/* No trace from before @time_ns is left, so it forgets the processes that were gone by then. */
void sieve_code_prune(struct sieve_code *code, uint64_t time_ns);

#endif /* CST_SIEVE_CODE_H */
