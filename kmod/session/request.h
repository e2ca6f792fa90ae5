/* SPDX-License-Identifier: GPL-2.0-only */
/* Checking a request to trace CPUs. */
#ifndef CST_REQUEST_H
#define CST_REQUEST_H

#include "session.h"

/* A request to trace CPUs: checked, and all in the kernel's memory. */
struct cst_request {
	const struct cst_session_args *args;
	struct cst_config config;
	struct cst_source_desc *sources;
};

/* request.c */
int cst_request_read(struct cst_request *request, struct cst_error *err);
int cst_request_sources(struct cst_topology *topo,
			const struct cst_request *request,
			const struct cpumask *online, unsigned long *sources,
			struct cst_error *err);

/* process.c */
struct task_struct *cst_process_find(const struct cst_session_args *args,
				     struct cst_error *err);
int cst_process_prove(const struct cst_session_args *args,
		      struct task_struct *task, struct cst_error *err);

/* filters.c */
int cst_filters_read(struct cst_filters *filters, const struct cst_array *array,
		     struct cst_error *err);
bool cst_filters_have(const struct cst_filters *filters, u32 type);
int cst_filters_check(const struct cst_filters *filters,
		      struct cst_component *comp, struct cst_error *err);

#endif /* CST_REQUEST_H */
