// SPDX-License-Identifier: GPL-2.0-only
/* The management registers of the CoreSight architecture. */
#include <linux/iopoll.h>

#include "coresight.h"

#define CS_CLAIMSET 0xfa0
#define CS_CLAIMCLR 0xfa4
/* The convention of PSCI for sharing a component with a debugger. */
#define CS_CLAIM_DEBUGGER    BIT(0)
#define CS_CLAIM_SELF_HOSTED BIT(1)
#define CS_LSR		     0xfb4
#define CS_LSR_SLK	     BIT(1)
#define CS_DEVTYPE	     0xfcc
#define CS_PIDR0	     0xfe0
#define CS_PIDR_PART	     GENMASK(11, 0)
#define CS_PIDR_DESIGNER     GENMASK(19, 12)
#define CS_DESIGNER_ARM	     0xbb
#define CS_CIDR0	     0xff0
#define CS_CIDR_CLASS	     GENMASK(15, 12)
#define CS_CIDR_ROM_TABLE    0xb105100d
#define CS_CIDR_CORESIGHT    0xb105900d
#define CS_DEVAFF0	     0xfa8
#define CS_DEVAFF1	     0xfac
#define CS_DEVARCH_REVISION  GENMASK(19, 16)
#define CS_DEVARCH_ROM_TABLE 0x47700af7

/* A trace unit is waited for with interrupts off, and has little to drain. */
#define CPU_TIMEOUT_US 1000
#define TIMEOUT_US     100000

/* An ID is spread over the low bytes of four registers. */
static u32 cs_read_id(struct cst_component *comp, u32 offset)
{
	u32 id = 0;
	int i;

	for (i = 0; i < 4; i++)
		id |= (cst_cs_read(comp, offset + 4 * i) & 0xff) << (8 * i);
	return id;
}

static const char *cs_devtype_name(u8 devtype)
{
	switch (devtype) {
	case CS_DEVTYPE_PORT:
		return "a trace port";
	case CS_DEVTYPE_BUFFER:
		return "a trace buffer";
	case CS_DEVTYPE_FUNNEL:
		return "a funnel";
	case CS_DEVTYPE_REPLICATOR:
		return "a replicator";
	case CS_DEVTYPE_FIFO:
		return "a trace FIFO";
	case CS_DEVTYPE_CPU_TRACE:
		return "a trace unit";
	case CS_DEVTYPE_STM:
		return "an STM";
	case CS_DEVTYPE_CTI:
		return "a CTI";
	default:
		return "another kind of component";
	}
}

u32 cst_cs_component_id(struct cst_component *comp)
{
	return cs_read_id(comp, CS_CIDR0);
}

/* Whether that is the ID of a component of any class. */
bool cst_cs_answers(u32 cidr)
{
	return !((cidr ^ CS_CIDR_CORESIGHT) & ~CS_CIDR_CLASS);
}

int cst_cs_fail_absent(struct cst_component *comp, u32 cidr,
		       struct cst_error *err)
{
	return cst_fail(
		err, CST_CAUSE_ABSENT, comp,
		"no CoreSight component answers at %#llx (component ID %#010x): the address is wrong or its clock is off",
		comp->desc.address, cidr);
}

/* Reads the ID registers that exist, and returns whether it is a ROM table. */
bool cst_cs_describe(struct cst_component *comp, struct cst_identify_args *args)
{
	args->cidr = cst_cs_component_id(comp);
	if (cst_cs_answers(args->cidr))
		args->pidr = cs_read_id(comp, CS_PIDR0);
	if (args->cidr != CS_CIDR_CORESIGHT)
		return args->cidr == CS_CIDR_ROM_TABLE;
	args->devtype = cst_cs_read(comp, CS_DEVTYPE);
	args->devid = cst_cs_read(comp, CS_DEVID);
	/* A buffer has no use for the rest, and TI's does not have them. */
	if (args->devtype == CS_DEVTYPE_BUFFER)
		return false;
	args->devarch = cst_cs_read(comp, CS_DEVARCH);
	args->affinity = (u64)cst_cs_read(comp, CS_DEVAFF1) << 32 |
			 cst_cs_read(comp, CS_DEVAFF0);
	return (args->devarch & ~CS_DEVARCH_REVISION) == CS_DEVARCH_ROM_TABLE;
}

static unsigned int cs_read_regs(struct cst_component *comp, const u16 *offsets,
				 struct cst_reg *regs)
{
	unsigned int i;

	for (i = 0; offsets[i] != CST_DUMP_END; i++)
		regs[i] = (struct cst_reg){ offsets[i],
					    cst_cs_read(comp, offsets[i]) };
	return i;
}

/* Reads the registers that no lock covers, and returns how many those are. */
unsigned int cst_cs_dump(struct cst_component *comp, struct cst_reg *regs)
{
	return cs_read_regs(comp,
			    CST_DUMP(CS_LSR, CS_AUTHSTATUS, CS_DEVARCH,
				     CS_DEVID, CS_DEVTYPE, CS_PIDR0,
				     CS_PIDR0 + 4, CS_PIDR0 + 8, CS_CIDR0,
				     CS_CIDR0 + 4, CS_CIDR0 + 8, CS_CIDR0 + 12),
			    regs);
}

void cst_cs_read_back(struct cst_component *comp, const u16 *offsets,
		      struct cst_source_info *info)
{
	info->nr_regs = cs_read_regs(comp, offsets, info->regs);
}

int cst_cs_check_noninvasive(struct cst_component *comp, struct cst_error *err)
{
	u32 auth = cst_cs_read(comp, CS_AUTHSTATUS);

	if (FIELD_GET(CS_AUTHSTATUS_NSNID, auth) == CS_AUTH_DISABLED)
		return cst_fail(err, CST_CAUSE_FIRMWARE, comp,
				"firmware has non-invasive debug turned off");
	return 0;
}

int cst_cs_identify(struct cst_component *comp, u8 devtype,
		    struct cst_error *err)
{
	u32 cidr = cst_cs_component_id(comp);
	u8 found;

	if (!cst_cs_answers(cidr))
		return cst_cs_fail_absent(comp, cidr, err);
	if (cidr != CS_CIDR_CORESIGHT)
		return cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"described as a %s, but %#llx is a ROM table or a peripheral (component ID %#010x)",
			comp->driver->name, comp->desc.address, cidr);
	found = cst_cs_read(comp, CS_DEVTYPE);
	if (found != devtype)
		return cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"described as a %s, but the ID registers at %#llx are those of %s (DEVTYPE %#04x)",
			comp->driver->name, comp->desc.address,
			cs_devtype_name(found), found);
	return 0;
}

/* The part number if Arm designed the component, else 0. */
u32 cst_cs_arm_part(struct cst_component *comp)
{
	u32 pidr = cs_read_id(comp, CS_PIDR0);

	if (FIELD_GET(CS_PIDR_DESIGNER, pidr) != CS_DESIGNER_ARM)
		return 0;
	return FIELD_GET(CS_PIDR_PART, pidr);
}

/* Writes a register that is to get its value back when the component is released. */
void cst_cs_set(struct cst_component *comp, u32 offset, u32 value)
{
	unsigned int i = 0;

	while (i < comp->nr_found && comp->found[i].offset != offset)
		i++;
	if (i == comp->nr_found && !WARN_ON_ONCE(i == ARRAY_SIZE(comp->found)))
		comp->found[comp->nr_found++] =
			(struct cst_reg){ offset, cst_cs_read(comp, offset) };
	cst_cs_write(comp, offset, value);
}

/*
 * Undoes those writes, unless the component is not @writable. What software that is
 * gone has left is not brought back.
 */
void cst_cs_restore(struct cst_component *comp, bool writable)
{
	const struct cst_reg *reg = comp->found + comp->nr_found;

	while (writable && !comp->recovered && reg-- > comp->found)
		cst_cs_write(comp, reg->offset, reg->value);
	comp->nr_found = 0;
}

/* @what completes "timed out waiting for", and names the bit. */
int cst_cs_wait(struct cst_component *comp, u32 offset, u32 mask, u32 value,
		const char *what, struct cst_error *err)
{
	void __iomem *reg = comp->regs + offset;
	int ret;
	u32 now;

	if (comp->desc.cpu >= 0)
		ret = readl_relaxed_poll_timeout_atomic(reg, now,
							(now & mask) == value,
							1, CPU_TIMEOUT_US);
	else
		ret = readl_relaxed_poll_timeout(reg, now, (now & mask) == value,
						 20, TIMEOUT_US);
	if (ret)
		return cst_fail(err, CST_CAUSE_HARDWARE, comp,
				"timed out waiting for %s; the register reads %#x",
				what, now);
	return 0;
}

int cst_cs_unlock(struct cst_component *comp, struct cst_error *err)
{
	struct cst_cs *cs = comp->priv;

	cs->was_locked = cst_cs_read(comp, CS_LSR) & CS_LSR_SLK;
	if (!cs->was_locked)
		return 0;
	cst_cs_write(comp, CS_LAR, CS_LAR_KEY);
	if (cst_cs_read(comp, CS_LSR) & CS_LSR_SLK)
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes, so its lock does not open");
	return 0;
}

void cst_cs_relock(struct cst_component *comp)
{
	struct cst_cs *cs = comp->priv;

	if (cs->was_locked)
		cst_cs_write(comp, CS_LAR, 0);
	/* The writes must have arrived before the clock may stop. */
	cst_cs_read(comp, CS_LSR);
}

static int cs_debugger_owns(struct cst_component *comp, struct cst_error *err)
{
	return cst_fail(err, CST_CAUSE_DEBUGGER, comp,
			"an external debugger has claimed it");
}

/*
 * A self-hosted tag that is set already is left over from an earlier boot:
 * cst holds the address range, so no other driver of this kernel set it.
 */
int cst_cs_tag(struct cst_component *comp, struct cst_error *err)
{
	u32 tags = cst_cs_read(comp, CS_CLAIMCLR);
	struct cst_cs *cs = comp->priv;

	if (tags & CS_CLAIM_DEBUGGER)
		return cs_debugger_owns(comp, err);
	comp->recovered = tags & CS_CLAIM_SELF_HOSTED;
	/* Whoever left the tag also left the lock open. */
	cs->was_locked |= comp->recovered;
	/* CLAIMSET reads as the tags that exist. */
	if (!(cst_cs_read(comp, CS_CLAIMSET) & CS_CLAIM_SELF_HOSTED))
		return 0;

	cst_cs_write(comp, CS_CLAIMSET, CS_CLAIM_SELF_HOSTED);
	tags = cst_cs_read(comp, CS_CLAIMCLR);
	if (tags & CS_CLAIM_DEBUGGER) {
		cst_cs_untag(comp);
		return cs_debugger_owns(comp, err);
	}
	if (!(tags & CS_CLAIM_SELF_HOSTED))
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes");
	return 0;
}

void cst_cs_untag(struct cst_component *comp)
{
	cst_cs_write(comp, CS_CLAIMCLR, CS_CLAIM_SELF_HOSTED);
}

int cst_cs_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_unlock(comp, err);

	if (ret)
		return ret;
	ret = cst_cs_tag(comp, err);
	if (ret)
		cst_cs_relock(comp);
	return ret;
}

void cst_cs_release(struct cst_component *comp)
{
	cst_cs_restore(comp, true);
	cst_cs_untag(comp);
	cst_cs_relock(comp);
}
