/* SPDX-License-Identifier: GPL-2.0-only */
/* Accounting for the memory that a ring pins. */
#ifndef CST_QUOTA_H
#define CST_QUOTA_H

#include <linux/list.h>
#include <linux/uidgid.h>

struct cst_error;
struct mm_struct;

/* What one ring has been charged, and to whom. It starts out zeroed. */
struct cst_quota {
	struct list_head entry;
	kuid_t uid;
	struct mm_struct *mm;
	unsigned long pages;
	unsigned long pinned_pages;
};

/* Adds to the caller's charge. Whatever the result, cst_quota_release() must follow. */
int cst_quota_charge(struct cst_quota *quota, size_t bytes,
		     struct cst_error *err);
void cst_quota_release(struct cst_quota *quota);

#endif /* CST_QUOTA_H */
