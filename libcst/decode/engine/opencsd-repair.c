// SPDX-License-Identifier: MIT
#include "insn.h"
#include "opencsd-repair.h"

#define HEADER_EXCEPTION 0x06
#define HEADER_EVENT	 0x71
/* E1 and E0 in an exception packet's second byte: its address is a branch's target too. */
#define EXCEPTION_E_BITS    0x41
#define EXCEPTION_AT_TARGET 0x40
/* The return address of an M profile's exception that follows another without a return. */
#define TAIL_CHAIN 0xfffffffe

static bool is_address(ocsd_etmv4_i_pkt_type type)
{
	return type >= ETM4_PKT_I_ADDR_CTXT_L_32IS0 &&
	       type <= ETM4_PKT_I_ADDR_L_64IS1 && type != ETE_PKT_I_TS_MARKER;
}

/*
 * OpenCSD 1.3 can crash on an exception that lacks its address, and on a mispredict
 * that no atom precedes. So it is shown a bad packet in place of what follows the
 * first, and of all speculation by a source that does not speculate.
 */
static bool is_dangerous(const struct repair *repair, ocsd_etmv4_i_pkt_type type)
{
	return (repair->needs_address && !is_address(type) &&
		type != ETM4_PKT_I_ASYNC && type != ETM4_PKT_I_OVERFLOW &&
		type != ETM4_PKT_I_DISCARD) ||
	       (!repair->decoder.speculates && type >= ETM4_PKT_I_COMMIT &&
		type <= ETM4_PKT_I_CANCEL_F3);
}

void repair_packet(const void *context, const ocsd_datapath_op_t op,
		   const ocsd_trc_index_t index, const void *packet,
		   const uint32_t bytes, const uint8_t *data)
{
	struct repair *repair = (struct repair *)context;
	ocsd_etmv4_i_pkt *in = (ocsd_etmv4_i_pkt *)packet;

	if (op != OCSD_OP_DATA)
		return;
	if (repair->inserting)
		in->type = ETM4_PKT_I_ADDR_MATCH;
	else
		repair->packet_end = index + bytes;
	if (is_dangerous(repair, in->type))
		in->type = ETM4_PKT_I_RESERVED;
	repair->chained = repair->decoder.m_profile && repair->needs_address &&
			  (uint32_t)in->v_addr.val == TAIL_CHAIN;
	repair->returned = in->type == ETM4_PKT_I_EXCEPT_RTN ||
			   (repair->returned && !is_address(in->type));
	repair->needs_address = in->type == ETM4_PKT_I_EXCEPT;
	repair->inserting = false;
}

uint32_t repair_span(const struct repair *repair, const uint8_t *data,
		     uint32_t bytes)
{
	const uint8_t *next =
		repair->decoder.return_stack ?
			memchr(data + 1, HEADER_EXCEPTION, bytes - 1) :
			NULL;

	return next ? (uint32_t)(next - data) : bytes;
}

/*
 * An indirect branch that no address follows went where the return stack says. That is not so
 * if an exception's own address is the branch's target, or if the branch ended a handler and
 * another is chained to it. OpenCSD before 1.8.3 pops the stack then too, and every later return
 * goes to the wrong caller. An address packet prevents that, but a real one would change how the
 * later addresses are compressed. So an event is inserted, and the monitor makes it an address.
 */
const uint8_t *repair_insertion(struct repair *repair, uint32_t index,
				const uint8_t *data)
{
	static const uint8_t event = HEADER_EVENT;

	repair->inserting =
		repair->decoder.return_stack && index &&
		index == repair->packet_end && !repair->needs_address &&
		data[0] == HEADER_EXCEPTION &&
		((data[1] & EXCEPTION_E_BITS) == EXCEPTION_AT_TARGET ||
		 (repair->decoder.m_profile && repair->returned));
	return repair->inserting ? &event : NULL;
}

/* This only saves time. With speculation, earlier elements may still need their code. */
bool repair_hides_code(const struct repair *repair)
{
	return repair->chained && !repair->decoder.speculates;
}

/* Cuts a T32 range to the instructions that end by @limit. */
static void shorten(struct repair *repair, struct element *range, uint64_t limit)
{
	struct place place;
	unsigned int bytes;

	range->number = 0;
	range->branch = BRANCH_NONE;
	for (range->end = range->address;
	     view_locate(repair->view, range->end, &place) && place.bytes >= 2;
	     range->end += bytes) {
		bytes = (place.code[0] | place.code[1] << 8) < T32_WIDE ? 2 : 4;
		if (limit - range->end < bytes)
			break;
		range->last = range->end;
		range->number++;
	}
}

/*
 * OpenCSD before 1.8.3 walks on until it lands exactly on an exception's return address, or
 * the code ends. It never lands there if the address lies behind, is that of a tail chain, or is
 * inside a load or store of several registers, which goes on after the handler.
 */
static void undo_overrun(struct repair *repair, uint64_t resume)
{
	struct element *first = repair->held;

	if (first->address >= resume) {
		repair->nr_held = 0;
	} else if (first->type == ELEMENT_RANGE && first->isa == ISA_T32 &&
		   first->end > resume) {
		shorten(repair, first, resume);
		repair->nr_held = !!first->number;
	}
}

void repair_element(struct repair *repair, const struct element *element,
		    element_fn *fn, void *context)
{
	bool joins = element && repair->nr_held &&
		     element->offset == repair->held->offset;
	struct element exception;
	unsigned int i;

	if (element && element->type == ELEMENT_EXCEPTION) {
		exception = *element;
		element = &exception;
		if (repair->decoder.m_profile &&
		    (uint32_t)exception.address == TAIL_CHAIN)
			exception.address = 0;
		if (joins)
			undo_overrun(repair, exception.address);
	}
	if (!joins || element->type != ELEMENT_NO_CODE || repair->nr_held > 1) {
		for (i = 0; i < repair->nr_held; i++)
			fn(&repair->held[i], context);
		repair->nr_held = 0;
	}
	if (element && (element->type == ELEMENT_RANGE ||
			element->type == ELEMENT_NO_CODE))
		repair->held[repair->nr_held++] = *element;
	else if (element)
		fn(element, context);
}
