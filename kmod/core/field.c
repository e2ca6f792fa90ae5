// SPDX-License-Identifier: GPL-2.0-only
#include <linux/io.h>

#include "field.h"
#include "graph.h"

#define for_each_piece(piece, field)    \
	for ((piece) = (field)->pieces; \
	     (piece) < (field)->pieces + (field)->nr_pieces; (piece)++)

static unsigned int field_piece_width(const struct cst_piece *piece)
{
	return piece->msb - piece->lsb + 1;
}

unsigned int cst_field_width(const struct cst_field_desc *field)
{
	const struct cst_piece *piece;
	unsigned int width = 0;

	for_each_piece(piece, field)
		width += field_piece_width(piece);
	return width;
}

static bool field_valid(const struct cst_field_desc *field)
{
	const struct cst_piece *piece;

	if ((field->flags & ~CST_FIELD_INVERTED) ||
	    field->nr_pieces > CST_MAX_PIECES)
		return false;
	for_each_piece(piece, field)
		if (piece->index % 4 || piece->msb > 31 ||
		    piece->lsb > piece->msb)
			return false;
	return cst_field_width(field) <= CST_FIELD_BITS;
}

int cst_field_check(const struct cst_field_desc *field, struct cst_error *err)
{
	if (!cst_name_valid(field->name))
		return cst_fail(err, CST_CAUSE_REQUEST, NULL,
				"a field of the layout has an invalid name");
	if (!field_valid(field))
		return cst_fail(
			err, CST_CAUSE_REQUEST, NULL,
			"the layout's %s is not up to %d bits of aligned 32-bit registers",
			field->name, CST_FIELD_BITS);
	return 0;
}

static bool field_fits(const struct cst_component *comp,
		       const struct cst_field_desc *field)
{
	const struct cst_piece *piece;

	for_each_piece(piece, field)
		if (piece->index >= cst_regs_bytes(comp))
			return false;
	return true;
}

const struct cst_field_desc *cst_field_find(const struct cst_component *comp,
					    const char *name)
{
	const struct cst_field_desc *field = comp->topo->fields;

	for (; field < comp->topo->fields + comp->topo->nr_fields; field++)
		if (!strcmp(field->name, name) && field_fits(comp, field))
			return field;
	return NULL;
}

const struct cst_field_desc *cst_field_require(const struct cst_component *comp,
					       const char *name,
					       const char *purpose,
					       struct cst_error *err)
{
	const struct cst_field_desc *field = cst_field_find(comp, name);

	if (field && field->nr_pieces)
		return field;
	cst_fail(err, CST_CAUSE_LAYOUT, comp,
		 "%s needs the layout entry \"%s\" in [registers]", purpose,
		 name);
	return NULL;
}

static void field_invert(const struct cst_field_desc *field,
			 unsigned long *value)
{
	unsigned int bit;

	if (field->flags & CST_FIELD_INVERTED)
		for (bit = cst_field_width(field); bit--;)
			__change_bit(bit, value);
}

void cst_field_get(struct cst_component *comp,
		   const struct cst_field_desc *field, unsigned long *value)
{
	const struct cst_piece *piece;
	unsigned int bit, at = 0;
	u32 reg;

	bitmap_zero(value, CST_FIELD_BITS);
	for_each_piece(piece, field) {
		reg = readl_relaxed(comp->regs + piece->index);
		for (bit = piece->lsb; bit <= piece->msb; bit++)
			__assign_bit(at++, value, reg & BIT(bit));
	}
	field_invert(field, value);
}

void cst_field_set(struct cst_component *comp,
		   const struct cst_field_desc *field,
		   const unsigned long *value)
{
	DECLARE_BITMAP(stored, CST_FIELD_BITS);
	const struct cst_piece *piece;
	unsigned int bit, at = 0;
	unsigned long reg;

	bitmap_copy(stored, value, CST_FIELD_BITS);
	field_invert(field, stored);
	for_each_piece(piece, field) {
		reg = readl_relaxed(comp->regs + piece->index);
		for (bit = piece->lsb; bit <= piece->msb; bit++)
			__assign_bit(bit, &reg, test_bit(at++, stored));
		writel_relaxed(reg, comp->regs + piece->index);
	}
}

u32 cst_field_read(struct cst_component *comp,
		   const struct cst_field_desc *field)
{
	DECLARE_BITMAP(value, CST_FIELD_BITS);

	cst_field_get(comp, field, value);
	return value[0];
}

void cst_field_write(struct cst_component *comp,
		     const struct cst_field_desc *field, u32 value)
{
	DECLARE_BITMAP(bits, CST_FIELD_BITS) = { value };

	cst_field_set(comp, field, bits);
}
