// SPDX-License-Identifier: GPL-2.0-only
/* From the attributes that a request matches to a probe's filter words. */
#include "field.h"
#include "cpt2.h"

#define DIR_WRITE    0
#define DIR_READ     1
#define OPCODE_CLASS GENMASK(5, 3)
#define OPCODE_READ  0x00
#define OPCODE_WRITE 0x08

#define BITS(word, high, low)                    \
	{                                        \
		PROBE_FILT_QUAL(word), high, low \
	}
#define FIELD(attribute, ...)                                              \
	[CST_ATTRIBUTE_##attribute] = {                                    \
		.name = #attribute,                                        \
		.nr_pieces = sizeof((struct cst_piece[]){ __VA_ARGS__ }) / \
			     sizeof(struct cst_piece),                     \
		.pieces = { __VA_ARGS__ },                                 \
	}

/* TI's header and code disagree on CMSIDEBAND, so the layout has to say. */
static const struct cst_field_desc fields[CST_MAX_ATTRIBUTES] = {
	FIELD(ROUTEID, BITS(0, 11, 0)),
	FIELD(AMODE, BITS(0, 13, 12)),
	FIELD(DIR, BITS(0, 14, 14)),
	FIELD(EXCL, BITS(0, 15, 15)),
	FIELD(ORDERID, BITS(0, 19, 16)),
	FIELD(CSIDEBAND, BITS(2, 25, 20), BITS(0, 21, 20)),
	FIELD(CHANID, BITS(0, 23, 22), BITS(0, 27, 25), BITS(0, 31, 29),
	      BITS(1, 24, 21)),
	FIELD(PABLE, BITS(0, 28, 28)),
	FIELD(BYTECOUNT, BITS(1, 9, 0)),
	FIELD(PRIORITY, BITS(1, 12, 10)),
	FIELD(EPRIORITY, BITS(1, 15, 13)),
	FIELD(CLSIZE, BITS(1, 18, 16)),
	FIELD(PRIV, BITS(1, 20, 19)),
	FIELD(DTYPE, BITS(1, 27, 26)),
	FIELD(RSEL, BITS(1, 31, 28)),
	FIELD(INTEREST, BITS(2, 0, 0)),
	FIELD(EMUDBG, BITS(2, 1, 1)),
	FIELD(INNER, BITS(2, 3, 2)),
	FIELD(OUTER, BITS(2, 5, 4)),
	FIELD(SDOMAIN, BITS(2, 7, 6)),
	FIELD(QOS, BITS(2, 10, 8)),
	FIELD(SECURE, BITS(2, 11, 11)),
	FIELD(MEMTYPE, BITS(2, 13, 12)),
	FIELD(OPCODE, BITS(2, 19, 14)),
	FIELD(VIRTID, BITS(3, 11, 0)),
	FIELD(PRIVID, BITS(3, 19, 12)),
	FIELD(ATYPE, BITS(3, 21, 20)),
	FIELD(ASEL, BITS(3, 25, 22)),
	FIELD(FWPASS, BITS(3, 27, 26)),
	FIELD(FLUSH, BITS(3, 28, 28)),
};

static int cpt2_add_filter(struct cst_component *comp,
			   const struct cst_field_desc *field, u32 value,
			   u32 mask, struct cst_cpt2_filters *filters,
			   struct cst_error *err)
{
	unsigned int i, word, width = cst_field_width(field);
	const struct cst_piece *piece;
	u32 bits;

	if (fls(value | mask) > width)
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"the filter %s has %u bits, too few for %#x/%#x",
				field->name[0] ? field->name : "asked for",
				width, value, mask);
	if (field->flags & CST_FIELD_INVERTED)
		value = ~value;
	value &= mask;
	for (i = 0; i < field->nr_pieces && mask; i++) {
		piece = &field->pieces[i];
		word = (piece->index - PROBE_FILT_QUAL(0)) / 4U;
		if (word >= CPT2_FILTER_WORDS)
			return cst_fail(err, CST_CAUSE_LAYOUT, comp,
					"the layout puts %s outside FILT_QUAL0 to 3",
					field->name);
		bits = GENMASK(piece->msb, piece->lsb);
		filters->qual[word] |= (value << piece->lsb) & bits;
		filters->mask[word] |= (mask << piece->lsb) & bits;
		value = (u64)value >> hweight32(bits);
		mask = (u64)mask >> hweight32(bits);
	}
	return 0;
}

/* Where a bus type keeps the direction of a transaction. */
struct direction {
	const char *bus;
	enum cst_attribute attribute;
	enum cst_attribute absent;
	u16 mask;
	u16 read;
	u16 write;
};

static const struct direction by_dir = {
	"VBUSM or VBUSP", CST_ATTRIBUTE_DIR, CST_ATTRIBUTE_OPCODE, 1,
	DIR_READ,	  DIR_WRITE,
};

static const struct direction by_opcode = {
	"VBUSM.C",    CST_ATTRIBUTE_OPCODE, CST_ATTRIBUTE_DIR,
	OPCODE_CLASS, OPCODE_READ,	    OPCODE_WRITE,
};

/* Adds the access to the filter on the direction, in @value and @mask. */
static int cpt2_add_access(struct cst_component *comp,
			   const struct direction *dir,
			   const struct cst_probe_desc *desc, u16 *value,
			   u16 *mask, struct cst_error *err)
{
	bool statistics = desc->measure != CST_MEASURE_TRANSACTIONS;
	u32 access = desc->chosen.access;
	u16 wanted;

	if (access == (CST_ACCESS_READ | CST_ACCESS_WRITE) && statistics)
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, comp,
			"the hardware measures throughput and latency of reads or of writes, never both at once");
	if (!access && statistics && (*mask & dir->mask) != dir->mask)
		access = *value & dir->write ? CST_ACCESS_WRITE :
					       CST_ACCESS_READ;
	if (access != CST_ACCESS_READ && access != CST_ACCESS_WRITE)
		return 0;

	wanted = access == CST_ACCESS_READ ? dir->read : dir->write;
	if ((*value ^ wanted) & *mask & dir->mask)
		return cst_fail(
			err, CST_CAUSE_REQUEST, comp,
			"no transaction is a %s and also passes the filter on %s",
			access == CST_ACCESS_READ ? "read" : "write",
			fields[dir->attribute].name);
	*value |= wanted;
	*mask |= dir->mask;
	return 0;
}

static u32 cpt2_access_of(const struct direction *dir, u16 value, u16 mask)
{
	return ((value ^ dir->read) & mask & dir->mask ? 0 : CST_ACCESS_READ) |
	       ((value ^ dir->write) & mask & dir->mask ? 0 : CST_ACCESS_WRITE);
}

int cst_cpt2_build_filters(struct cst_component *comp,
			   const struct cst_probe_desc *desc,
			   struct cst_probe_info *info,
			   struct cst_cpt2_filters *filters,
			   struct cst_error *err)
{
	const struct direction *dir =
		info->bus_type == CST_BUS_VBUSMC ? &by_opcode : &by_dir;
	u16 mask = desc->masks[dir->attribute];
	u16 value = desc->values[dir->attribute] & mask;
	const struct cst_field_desc *field;
	int i, ret;

	if (desc->masks[dir->absent])
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
				"its bus is %s, which has no %s; filter on %s",
				dir->bus, fields[dir->absent].name,
				fields[dir->attribute].name);
	ret = cpt2_add_access(comp, dir, desc, &value, &mask, err);
	if (!ret)
		ret = cpt2_add_filter(comp, &fields[dir->attribute], value,
				      mask, filters, err);
	info->access = cpt2_access_of(dir, value, mask);

	for (i = 0; !ret && i < CST_MAX_ATTRIBUTES; i++) {
		field = &fields[i];
		if (i == CST_ATTRIBUTE_CMSIDEBAND && desc->masks[i])
			field = cst_field_require(comp, "cmsideband",
						  "this filter", err);
		if (!field)
			return -ENODATA;
		ret = cpt2_add_filter(comp, field, desc->values[i],
				      desc->masks[i], filters, err);
	}
	return ret;
}
