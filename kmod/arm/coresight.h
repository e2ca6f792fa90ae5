/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What all CoreSight components share: identification, the software lock and
 * claim tags. Documentation/sources.rst lists the sources of these drivers.
 */
#ifndef CST_CORESIGHT_H
#define CST_CORESIGHT_H

#include <linux/bitfield.h>
#include <linux/cst_inspect.h>
#include <linux/io.h>

#include "component.h"

#define CS_LAR		    0xfb0
#define CS_LAR_KEY	    0xc5acce55
#define CS_AUTHSTATUS	    0xfb8
#define CS_AUTHSTATUS_NSID  GENMASK(1, 0)
#define CS_AUTHSTATUS_NSNID GENMASK(3, 2)
#define CS_AUTH_DISABLED    2
#define CS_DEVARCH	    0xfbc
#define CS_DEVID	    0xfc8

#define CS_DEVTYPE_PORT	      0x11
#define CS_DEVTYPE_BUFFER     0x21
#define CS_DEVTYPE_FUNNEL     0x12
#define CS_DEVTYPE_REPLICATOR 0x22
#define CS_DEVTYPE_FIFO	      0x32
#define CS_DEVTYPE_CPU_TRACE  0x13
#define CS_DEVTYPE_STM	      0x63
#define CS_DEVTYPE_CTI	      0x14

/* How many waits of a millisecond a trace unit gets to drain, before it counts as failed. */
#define CS_SETTLE_TRIES 10

/* The start of every component's private data. */
struct cst_cs {
	bool was_locked;
};

static inline u32 cst_cs_read(struct cst_component *comp, u32 offset)
{
	return readl_relaxed(comp->regs + offset);
}

static inline void cst_cs_write(struct cst_component *comp, u32 offset,
				u32 value)
{
	writel_relaxed(value, comp->regs + offset);
}

u32 cst_cs_component_id(struct cst_component *comp);
bool cst_cs_answers(u32 cidr);
int cst_cs_fail_absent(struct cst_component *comp, u32 cidr,
		       struct cst_error *err);
bool cst_cs_describe(struct cst_component *comp, struct cst_identify_args *args);
unsigned int cst_cs_dump(struct cst_component *comp, struct cst_reg *regs);
void cst_cs_read_back(struct cst_component *comp, const u16 *offsets,
		      struct cst_source_info *info);
int cst_cs_check_noninvasive(struct cst_component *comp, struct cst_error *err);
int cst_cs_identify(struct cst_component *comp, u8 devtype,
		    struct cst_error *err);
u32 cst_cs_arm_part(struct cst_component *comp);
void cst_cs_set(struct cst_component *comp, u32 offset, u32 value);
void cst_cs_restore(struct cst_component *comp, bool writable);
int cst_cs_wait(struct cst_component *comp, u32 offset, u32 mask, u32 value,
		const char *what, struct cst_error *err);
int cst_cs_unlock(struct cst_component *comp, struct cst_error *err);
void cst_cs_relock(struct cst_component *comp);

int cst_cs_tag(struct cst_component *comp, struct cst_error *err);
void cst_cs_untag(struct cst_component *comp);
int cst_cs_claim(struct cst_component *comp, struct cst_error *err);
void cst_cs_release(struct cst_component *comp);

#endif /* CST_CORESIGHT_H */
