// SPDX-License-Identifier: MIT
/* The engine, on OpenCSD. */
#include "engine.h"
#include "insn.h"
#include "opencsd-repair.h"

#define FEED_BYTES 16384

struct decoding {
	const struct trace *trace;
	/* Elements of packets before this offset are not wanted. */
	size_t first;
	element_fn *fn;
	void *context;
	/* Where in the stretch the decoder was started. */
	size_t base;
	bool overflowed;
	/* For ETMv3: the last range since trace began, and the last address in a packet. */
	struct element range;
	uint64_t packet_address;
	/* For a PTM: whether a packet since the last sync was invalid. */
	bool damaged;
	struct repair repair;
	/* The offset of the last element. */
	size_t last;
	/* Instead of @fn. */
	packet_fn *packet;
	ocsd_trace_protocol_t protocol;
	/* OpenCSD counts bytes in 32 bits; this is how many it has been fed. */
	size_t fed;
	struct view view;
};

static uint32_t read_code(const void *context, const ocsd_vaddr_t address,
			  const ocsd_mem_space_acc_t space,
			  const uint32_t wanted, uint8_t *to)
{
	struct decoding *decoding = (struct decoding *)context;
	struct place place;
	uint32_t got = 0;

	if (repair_hides_code(&decoding->repair))
		return 0;
	/* A T32 instruction can lie across the end of a place. */
	while (got < wanted &&
	       view_locate(&decoding->view, address + got, &place)) {
		place.bytes = MIN(place.bytes, wanted - got);
		memcpy(to + got, place.code, place.bytes);
		got += place.bytes;
	}
	return got;
}

static enum branch branch_of(const ocsd_generic_trace_elem *in)
{
	bool direct = in->last_i_type == OCSD_INSTR_BR;

	if (!in->last_instr_exec ||
	    (!direct && in->last_i_type != OCSD_INSTR_BR_INDIRECT))
		return BRANCH_NONE;
	switch (in->last_i_subtype) {
	case OCSD_S_INSTR_BR_LINK:
		return BRANCH_CALL;
	case OCSD_S_INSTR_V8_RET:
	case OCSD_S_INSTR_V7_IMPLIED_RET:
		return BRANCH_RETURN;
	case OCSD_S_INSTR_V8_ERET:
		return BRANCH_EXCEPTION_RETURN;
	default:
		return direct ? BRANCH_JUMP : BRANCH_INDIRECT_JUMP;
	}
}

static void deliver(const struct element *element, void *context)
{
	const struct decoding *decoding = context;

	if (element->offset >= decoding->first)
		decoding->fn(element, decoding->context);
}

static void emit(struct decoding *decoding, struct element *element,
		 enum element_type type, uint64_t address, uint64_t number)
{
	element->type = type;
	element->address = address;
	element->number = number;
	if (type == ELEMENT_EXCEPTION || type == ELEMENT_TRACE_ON ||
	    type == ELEMENT_NO_CODE || type == ELEMENT_OVERFLOW ||
	    type == ELEMENT_BAD_TRACE)
		decoding->range.number = 0;
	if (decoding->protocol == OCSD_PROTOCOL_ETMV4I)
		repair_element(&decoding->repair, element, deliver, decoding);
	else
		deliver(element, decoding);
}

static void emit_software(struct decoding *decoding, struct element *out,
			  const ocsd_generic_trace_elem *in)
{
	const ocsd_swt_info_t *info = &in->sw_trace_info;
	size_t bytes = (info->swt_payload_pkt_bitsize + 7) / 8;
	uint64_t value = 0;

	out->master = info->swt_master_id;
	out->channel = info->swt_channel_id;
	if (info->swt_has_timestamp)
		emit(decoding, out, ELEMENT_TIMESTAMP, 0, in->timestamp);
	if (info->swt_master_err || info->swt_global_err)
		emit(decoding, out, ELEMENT_OVERFLOW, 0, 0);
	/* Errors, triggers and the frequency come with a payload too. */
	if (bytes && bytes <= sizeof(value) && in->ptr_extended_data &&
	    !info->swt_master_err && !info->swt_global_err &&
	    !info->swt_trigger_event && !info->swt_frequency) {
		memcpy(&value, in->ptr_extended_data, bytes);
		out->end = bytes;
		emit(decoding, out, ELEMENT_STM_DATA, 0, value);
	}
}

/* One overflow can be announced as it begins and again as it ends. */
static void emit_overflow(struct decoding *decoding, struct element *out)
{
	if (!decoding->overflowed)
		emit(decoding, out, ELEMENT_OVERFLOW, 0, 0);
	decoding->overflowed = true;
}

static enum isa isa_of(const ocsd_generic_trace_elem *in)
{
	if (in->isa == ocsd_isa_aarch64)
		return ISA_A64;
	if (in->isa == ocsd_isa_arm)
		return ISA_A32;
	return in->isa == ocsd_isa_thumb2 ? ISA_T32 : ISA_OTHER;
}

static void emit_context(struct decoding *decoding, struct element *out,
			 const ocsd_pe_context *in)
{
	bool in_vmid = source_has_thread_in_vmid(decoding->trace->source);
	uint32_t id = in_vmid ? in->vmid : in->context_id;

	out->level = in->el_valid ? (int)in->exception_level : -1;
	out->security = security_name(in->security_level);
	out->has_id = in_vmid ? in->vmid_valid : in->ctxt_id_valid;
	if (out->has_id && decoding->trace->capture)
		capture_enter_thread(decoding->trace->capture, id,
				     &decoding->view);
	emit(decoding, out, ELEMENT_CONTEXT, 0, out->has_id ? id : 0);
}

static size_t offset_of(const struct decoding *decoding, ocsd_trc_index_t index)
{
	return decoding->base + decoding->fed +
	       (int32_t)(index - (uint32_t)decoding->fed);
}

/* OpenCSD 1.3 takes the index of a Q element from memory that it has freed. */
static size_t element_offset(struct decoding *decoding, ocsd_trc_index_t index,
			     bool maybe_q)
{
	size_t offset = offset_of(decoding, index);

	if (maybe_q && (offset < decoding->last ||
			offset > decoding->base + decoding->fed + FEED_BYTES ||
			offset >= decoding->trace->bytes))
		offset = decoding->last + 1;
	decoding->last = offset;
	return offset;
}

static void watch_etm3(const void *context, const ocsd_datapath_op_t op,
		       const ocsd_trc_index_t index, const void *packet,
		       const uint32_t bytes, const uint8_t *data)
{
	struct decoding *decoding = (struct decoding *)context;
	const ocsd_etmv3_pkt *in = packet;

	if (op == OCSD_OP_DATA &&
	    (in->type == ETM3_PKT_I_SYNC || in->type == ETM3_PKT_I_SYNC_CYCLE ||
	     (in->type == ETM3_PKT_BRANCH_ADDRESS &&
	      !in->exception.bits.present)))
		decoding->packet_address = in->addr.val;
}

/* OpenCSD skips from a PTM's invalid packet to the next sync without a word. */
static void watch_ptm(const void *context, const ocsd_datapath_op_t op,
		      const ocsd_trc_index_t index, const void *packet,
		      const uint32_t bytes, const uint8_t *data)
{
	struct decoding *decoding = (struct decoding *)context;
	const ocsd_ptm_pkt *in = packet;
	struct element damage = { .offset = offset_of(decoding, index) };

	if (op != OCSD_OP_DATA)
		return;
	if (in->type == PTM_PKT_A_SYNC)
		decoding->damaged = false;
	if (decoding->damaged ||
	    (in->type != PTM_PKT_BAD_SEQUENCE && in->type != PTM_PKT_RESERVED))
		return;
	decoding->damaged = true;
	emit(decoding, &damage, ELEMENT_BAD_TRACE, 0,
	     trace_find_sync(decoding->trace, damage.offset) - damage.offset);
}

/* Where execution would have gone on. ETMv3 alone does not say so with an exception. */
static uint64_t etm3_next_address(struct decoding *decoding)
{
	const struct element *range = &decoding->range;
	struct place place;
	struct insn insn;

	if (!range->number)
		return 0;
	if (range->branch == BRANCH_NONE)
		return range->end;
	if (!view_locate(&decoding->view, range->last, &place))
		return 0;
	insn = walk_next(&(struct walk){ place.image, place.address,
					 range->isa == ISA_T32 });
	if (insn.type != INSN_DIRECT)
		return decoding->packet_address;
	return (uint32_t)(insn.value - place.address + range->last) & ~1U;
}

static ocsd_datapath_resp_t translate(const void *context,
				      const ocsd_trc_index_t index,
				      const uint8_t trace_id,
				      const ocsd_generic_trace_elem *in)
{
	struct decoding *decoding = (struct decoding *)context;
	bool maybe_q = decoding->protocol == OCSD_PROTOCOL_ETMV4I &&
		       (in->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE ||
			in->elem_type == OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH);
	struct element out = { .offset = element_offset(decoding, index,
							maybe_q) };

	switch (in->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		out.end = in->en_addr;
		out.last = in->en_addr - in->last_instr_sz;
		out.branch = branch_of(in);
		out.isa = isa_of(in);
		emit(decoding, &out, ELEMENT_RANGE, in->st_addr,
		     in->num_instr_range);
		if (decoding->protocol == OCSD_PROTOCOL_ETMV3)
			decoding->range = out;
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		emit(decoding, &out, ELEMENT_EXCEPTION,
		     in->excep_ret_addr ? in->en_addr :
					  etm3_next_address(decoding),
		     in->exception_number);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION_RET:
		emit(decoding, &out, ELEMENT_EXCEPTION_RETURN, 0, 0);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		emit_context(decoding, &out, &in->context);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		emit(decoding, &out, ELEMENT_NO_CODE, in->st_addr, 0);
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		emit(decoding, &out, ELEMENT_TIMESTAMP, 0, in->timestamp);
		break;
	case OCSD_GEN_TRC_ELEM_SWTRACE:
		emit_software(decoding, &out, in);
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		if (in->unsync_eot_info == UNSYNC_OVERFLOW)
			emit_overflow(decoding, &out);
		else if (in->unsync_eot_info == UNSYNC_BAD_PACKET &&
			 !decoding->damaged)
			emit(decoding, &out, ELEMENT_BAD_TRACE, 0,
			     CST_AMOUNT_UNKNOWN);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		if (in->trace_on_reason == TRACE_ON_OVERFLOW)
			emit_overflow(decoding, &out);
		decoding->overflowed = false;
		emit(decoding, &out, ELEMENT_TRACE_ON, 0, 0);
		break;
	case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
	case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
		/* The path is not known, just as where a filter hid it. */
		emit(decoding, &out, ELEMENT_TRACE_ON, 0, 0);
		break;
	default:
		break;
	}
	if (in->has_cc && in->cycle_count)
		emit(decoding, &out, ELEMENT_CYCLES, 0, in->cycle_count);
	return OCSD_RESP_CONT;
}

static ocsd_datapath_resp_t describe(const void *context,
				     const ocsd_datapath_op_t op,
				     const ocsd_trc_index_t index,
				     const void *packet)
{
	const struct decoding *decoding = context;
	char text[512];

	if (op == OCSD_OP_DATA && ocsd_pkt_str(decoding->protocol, packet, text,
					       sizeof(text)) == OCSD_OK)
		decoding->packet(offset_of(decoding, index), trim(text),
				 decoding->context);
	return OCSD_RESP_CONT;
}

/* Feeds up to @bytes. @data has one more, for the repair to look at. */
static ocsd_datapath_resp_t feed_window(struct decoding *decoding,
					dcd_tree_handle_t tree,
					const uint8_t *data, uint32_t bytes)
{
	ocsd_datapath_resp_t response = OCSD_RESP_CONT;
	const uint8_t *extra;
	uint32_t used;

	for (; bytes && !OCSD_DATA_RESP_IS_FATAL(response);
	     decoding->fed += used, data += used, bytes -= used) {
		extra = repair_insertion(&decoding->repair, decoding->fed, data);
		if (extra)
			ocsd_dt_process_data(tree, OCSD_OP_DATA, decoding->fed,
					     1, extra, &used);
		used = 0;
		response = ocsd_dt_process_data(tree, OCSD_OP_DATA,
						decoding->fed,
						repair_span(&decoding->repair,
							    data, bytes),
						data, &used);
		if (!used)
			response = OCSD_RESP_FATAL_INVALID_DATA;
	}
	return response;
}

/* Returns how many bytes were decoded before an error, or all of them. */
static size_t feed(struct decoding *decoding, dcd_tree_handle_t tree,
		   bool *failed)
{
	size_t part, bytes = decoding->trace->bytes - decoding->base;
	uint8_t window[FEED_BYTES + 1];
	ocsd_datapath_resp_t response;

	for (decoding->fed = 0, *failed = false;
	     decoding->fed < bytes && !*failed;) {
		part = MIN(bytes - decoding->fed, sizeof(window));
		window[MIN(part, FEED_BYTES)] = 0;
		trace_read(decoding->trace, decoding->base + decoding->fed,
			   part, window);
		response = feed_window(decoding, tree, window,
				       MIN(part, FEED_BYTES));
		*failed = OCSD_DATA_RESP_IS_FATAL(response);
	}
	if (!*failed)
		ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
	repair_element(&decoding->repair, NULL, deliver, decoding);
	return decoding->fed;
}

/* A new decoder each time, as OpenCSD caches the code that it has read. */
static size_t decode(struct decoding *decoding, bool *failed)
{
	struct opencsd decoder;
	dcd_tree_handle_t tree =
		must(opencsd_new_decoder(decoding->trace->source,
					 !decoding->packet, &decoder));
	size_t done;

	decoding->protocol = decoder.protocol;
	decoding->repair = (struct repair){ decoder, &decoding->view };
	if (decoding->packet) {
		ocsd_dt_attach_packet_callback(tree, decoder.id,
					       OCSD_C_API_CB_PKT_SINK, describe,
					       decoding);
	} else {
		ocsd_dt_set_gen_elem_outfn(tree, translate, decoding);
		if (decoding->protocol == OCSD_PROTOCOL_ETMV3)
			ocsd_dt_attach_packet_callback(tree, decoder.id,
						       OCSD_C_API_CB_PKT_MON,
						       watch_etm3, decoding);
		if (decoding->protocol == OCSD_PROTOCOL_PTM)
			ocsd_dt_attach_packet_callback(tree, decoder.id,
						       OCSD_C_API_CB_PKT_MON,
						       watch_ptm, decoding);
		if (decoding->protocol == OCSD_PROTOCOL_ETMV4I)
			ocsd_dt_attach_packet_callback(tree, decoder.id,
						       OCSD_C_API_CB_PKT_MON,
						       repair_packet,
						       &decoding->repair);
		ocsd_dt_add_callback_mem_acc(tree, 0, UINT64_MAX,
					     OCSD_MEM_SPACE_ANY, read_code,
					     decoding);
	}
	done = feed(decoding, tree, failed);
	ocsd_destroy_dcd_tree(tree);
	return done;
}

static void run_all(struct decoding *decoding)
{
	struct element damage = {};
	size_t done, skipped;
	bool failed;

	if (decoding->trace->source->protocol == PROTOCOL_ITM) {
		itm_run(decoding->trace, decoding->fn, decoding->packet,
			decoding->context);
		return;
	}
	while (decoding->base < decoding->trace->bytes) {
		done = decode(decoding, &failed);
		if (!failed)
			return;
		decoding->base += done ?: 1;
		skipped = trace_find_sync(decoding->trace, decoding->base) -
			  decoding->base;
		damage.offset = decoding->base - 1;
		if (decoding->packet)
			decoding->packet(
				damage.offset,
				"not valid; skipping to the next sync point",
				decoding->context);
		else
			emit(decoding, &damage, ELEMENT_BAD_TRACE, 0,
			     skipped + 1);
		decoding->base += skipped;
	}
}

void opencsd_decode_here(const struct trace *trace, size_t first,
			 element_fn *fn, void *context)
{
	run_all(&(struct decoding){ trace, first, fn, context,
				    .view.scope = trace->scope });
}

void opencsd_list_packets(const struct trace *trace, packet_fn *fn,
			  void *context)
{
	run_all(&(struct decoding){ trace, .packet = fn, .context = context });
}

bool opencsd_supports_here(const struct source *source)
{
	dcd_tree_handle_t tree;
	struct opencsd decoder;

	if (source->protocol == PROTOCOL_ITM)
		return true;
	tree = opencsd_new_decoder(source, true, &decoder);
	if (tree)
		ocsd_destroy_dcd_tree(tree);
	return tree;
}
