/* SPDX-License-Identifier: MIT */
/* The .dcm file, in which TI's decoder is told how a dump was made. */
#ifndef CST_DCM_H
#define CST_DCM_H

#include <stdio.h>

#include "input.h"

/* The one beside @dump, for the caller to free; with a @trace_id, of that stream. */
char *dcm_path(const char *dump, unsigned int trace_id);

/* Describes the probes that send under @trace_id. */
void dcm_write(FILE *out, const struct bus_input *input, unsigned int trace_id);

/* Adds to what @input knows. Says why if it fails. */
int dcm_read(struct bus_input *input, const char *path);

#endif /* CST_DCM_H */
