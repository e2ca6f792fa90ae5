/* SPDX-License-Identifier: MIT */
/* What firmware sends through an ITM: its printf's text, and samples of the PC. */
#ifndef CST_FIRMWARE_H
#define CST_FIRMWARE_H

#include "flow.h"

/* Both run @flow, which has its capture and selection, and conclude it. */
int firmware_print_text(struct flow *flow, unsigned int port);
int firmware_print_samples(struct flow *flow, size_t most_rows, bool json);

/* Whether the capture has an ITM and no trace unit, so that samples are its only profile. */
bool firmware_has_only_itm(const struct capture *capture);

#endif /* CST_FIRMWARE_H */
