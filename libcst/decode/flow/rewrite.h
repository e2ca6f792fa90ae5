/* SPDX-License-Identifier: MIT */
/* Code that a process could write to: working out when it held what. */
#ifndef CST_REWRITE_H
#define CST_REWRITE_H

#include "engine.h"
#include "stream.h"
#include "split.h"

/* Adds patches to the capture's spaces, and splits to its slices. A second call adds nothing. */
void rewrites_resolve(struct capture *capture, const struct streams *streams);

/* rewrite-kernel.c: the part of that for the kernel. */
void kernel_patches_resolve(struct capture *capture,
			    const struct streams *streams);
struct turning_point turning_point_of(const struct element *element);

/* The scope of one phase, from that of the whole slice. */
struct scope split_scope(const struct split *split, struct scope scope,
			 enum phase phase);
/* Returns the phase of @element. *@phase is PHASE_BEFORE at the slice's first. */
enum phase split_advance(const struct split *split, enum phase *phase,
			 const struct element *element);

#endif /* CST_REWRITE_H */
