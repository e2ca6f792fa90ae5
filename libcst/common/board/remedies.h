/* SPDX-License-Identifier: MIT */
/* What users can do about each refusal of the driver. */
#ifndef CST_REMEDIES_H
#define CST_REMEDIES_H

#include <cst.h>

/* Prints the driver's explanation with what to try, and returns -1. */
#define fail_driver(err) fail_driver_at(NULL, err)
/* The same after @origin, the place that describes the component; or NULL. */
int fail_driver_at(const char *origin, const struct cst_error *err);
/* What to try, or NULL. */
const char *remedy_for(enum cst_cause cause);
const char *remedy_for_error(const struct cst_error *err);

#endif /* CST_REMEDIES_H */
