/* SPDX-License-Identifier: MIT */
/* Numbers as people type them. */
#ifndef CST_NUMBERS_H
#define CST_NUMBERS_H

#include "util.h"

/* Decimal, or hexadecimal after "0x". A size may end in K, M or G. */
bool parse_number(const char *text, uint64_t *value);
bool parse_size(const char *text, uint64_t *bytes);
/* A whole number as a spreadsheet may show it, unless that has lost digits. */
bool parse_formatted(const char *text, uint64_t *value);
/* One number, or two in order with @separator between. Spaces do not matter. */
bool parse_range(const char *text, const char *separator, uint64_t *first,
		 uint64_t *last);
/* Like 1.5s or 200us; seconds without a unit. */
bool parse_duration(const char *text, uint64_t *ns);
/* Like 333.3MHz or 1G; hertz without a unit. */
bool parse_rate(const char *text, uint64_t *hz);
/* Like 250MB/s or 1.5G; bytes a second without a unit. */
bool parse_bandwidth(const char *text, uint64_t *bytes_per_second);

#endif /* CST_NUMBERS_H */
