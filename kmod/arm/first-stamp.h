/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CST_FIRST_STAMP_H
#define CST_FIRST_STAMP_H

#include <linux/types.h>

u64 cst_etm4_first_timestamp(const u8 *trace, size_t bytes);
u64 cst_etm3_first_timestamp(const u8 *trace, size_t bytes);

#endif /* CST_FIRST_STAMP_H */
