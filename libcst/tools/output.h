/* SPDX-License-Identifier: MIT */
/*
 * The files that a command writes. They take the place of earlier ones together, and only
 * once all are whole. However else the command ends, nothing of them is left.
 */
#ifndef CST_OUTPUT_H
#define CST_OUTPUT_H

#include <stdio.h>

struct output {
	FILE *file;
	char *path;
};

/* No later output can be read by anyone who cannot read this file or directory. */
void outputs_derive_from(const char *input);

/* All of these say why if they fail. Only a successful open is closed. */
int output_open(struct output *output, const char *path);
int output_close(struct output *output);
/* It may exist already. */
int output_make_directory(const char *path);
/* Puts all the files in their places. "-", a pipe or a device has been written directly. */
int outputs_commit(void);

#endif /* CST_OUTPUT_H */
