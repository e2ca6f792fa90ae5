// SPDX-License-Identifier: GPL-2.0-or-later
/* The TMC's data path: its memory, its FIFO, triggers, flushing and stopping. */
#include <inttypes.h>

#include "tmc.h"

/* The write is cached only if its attributes and the interconnect both allow that. */
static void write_by_dma(struct tmc *tmc, u64 address, void *data, size_t bytes)
{
	const struct dma dma = {
		.snoops = tmc->c.coherent_port &&
			  tmc->axictl & AXICTL_CACHEABLE &&
			  tmc->axictl & AXICTL_ALLOCATE,
		.near_end = tmc->dba + tmc_bytes(tmc) - address <=
			    board.settings.dirty_bytes,
	};

	cache_dma_write(address, data, bytes, &dma);
}

static const char *dma_fault(const struct tmc *tmc, u64 address, size_t bytes,
			     bool write)
{
	if (tmc->abandoned && write)
		return "is in an earlier kernel's buffer";
	if (!board.settings.dbgen)
		return "needs invasive debug, which AUTHSTATUS does not allow";
	if (!(tmc->axictl & AXICTL_NON_SECURE))
		return "is secure, which AUTHSTATUS does not allow";
	return cache_is_ram(address, bytes) ? NULL : "is outside RAM";
}

static bool memory_access(struct tmc *tmc, u64 address, void *data,
			  size_t bytes, bool write)
{
	const char *error;

	if (!tmc_is_etr(tmc)) {
		u8 *ram = tmc->c.ram + address;

		memcpy(write ? ram : data, write ? data : ram, bytes);
		return true;
	}
	if (tmc->memory_error)
		return false;
	error = dma_fault(tmc, address, bytes, write);
	if (error)
		violate(&tmc->c.region, "dma", "access to 0x%" PRIx64 " %s",
			address, error);
	else if (write)
		write_by_dma(tmc, address, data, bytes);
	else
		cache_dma_read(address, data, bytes);
	tmc->memory_error = error;
	return !error;
}

/* Returns true if the pointer wrapped. */
static bool advance(const struct tmc *tmc, u64 *pointer, unsigned int bytes)
{
	*pointer += bytes;
	if (*pointer < tmc->dba + tmc_bytes(tmc))
		return false;
	*pointer = tmc->dba;
	return true;
}

static void fill(struct tmc *tmc, unsigned int bytes)
{
	tmc->level_bytes += bytes;
	if (tmc->level_bytes > tmc_bytes(tmc)) {
		tmc->level_bytes = tmc_bytes(tmc);
		tmc->rrp = tmc->rwp;
	}
	if (tmc->level_bytes > tmc->peak_bytes)
		tmc->peak_bytes = tmc->level_bytes;
}

static void start_counting(struct tmc *tmc)
{
	if (tmc->trigger == TMC_TRIGGER_AWAITED)
		tmc->trigger = tmc->trg ? TMC_TRIGGER_COUNTING : TMC_TRIGGER_DUE;
}

/* The trigger event comes when TRG + 1 words of 32 bits have reached the memory. */
static void count_written(struct tmc *tmc, unsigned int bytes)
{
	if (tmc->trigger != TMC_TRIGGER_COUNTING)
		return;
	if (tmc->trg < bytes / 4)
		tmc->trigger = TMC_TRIGGER_DUE;
	tmc->trg -= MIN(tmc->trg, bytes / 4);
}

static void store_frame(struct component *c, u8 *frame)
{
	struct tmc *tmc = to_tmc(c);
	unsigned int bytes = tmc_word_bytes(tmc);

	memcpy(tmc->word + tmc->word_used, frame, FRAME_BYTES);
	tmc->word_used = (tmc->word_used + FRAME_BYTES) % bytes;
	if (tmc->word_used ||
	    !memory_access(tmc, tmc->rwp, tmc->word, bytes, true))
		return;
	if (advance(tmc, &tmc->rwp, bytes) && !tmc->wrapped) {
		tmc->wrapped = true;
		cti_raise(c, TRIGGER_FULL);
	}
	fill(tmc, bytes);
	count_written(tmc, bytes);
}

/* To the end of the frame, and then of the memory word (DDI 0461, 2.2.3). */
static void pad(struct tmc *tmc)
{
	formatter_finish(&tmc->formatter);
	while (tmc->word_used)
		formatter_put(&tmc->formatter, 0, 0);
}

static const char *misconfiguration(const struct tmc *tmc)
{
	bool formatted = tmc->ffcr & (FFCR_ENFT | FFCR_ENTI);

	if (tmc->mode > (tmc->c.model == &etf_model ? TMC_HARDWARE_FIFO :
						      TMC_SOFTWARE_FIFO))
		return "MODE is reserved";
	if (tmc->mode != TMC_CIRCULAR && !formatted)
		return "the FIFO modes need formatting";
	if (!tmc->rsz ||
	    (tmc_bytes(tmc) | tmc->dba | tmc->rwp) % tmc_word_bytes(tmc))
		return "the buffer is not made of whole, aligned frames and memory words";
	if (tmc->axictl & AXICTL_SCATTER_GATHER)
		return "scatter-gather is not modelled";
	return NULL;
}

static void halt(struct tmc *tmc, enum tmc_state state)
{
	if (tmc->state == TMC_RUNNING && tmc->mode != TMC_HARDWARE_FIFO)
		pad(tmc);
	if (tmc->trigger != TMC_TRIGGER_DONE)
		tmc->trigger = TMC_TRIGGER_AWAITED;
	tmc->state = state;
	tmc->trg = 0;
	tmc->flushing = false;
	tmc->ffcr &= ~FFCR_FLUSHMAN;
	if (state == TMC_STOPPED)
		cti_raise(&tmc->c, TRIGGER_ACQCOMP);
}

void tmc_start(struct tmc *tmc)
{
	const char *error;

	/* Only a circular buffer in the TMC's own RAM starts where RWP says. */
	if (tmc_is_etr(tmc) || tmc->mode != TMC_CIRCULAR)
		tmc->rwp = tmc->dba;
	tmc->rrp = tmc->rwp;
	tmc->level_bytes = 0;
	tmc->peak_bytes = 0;
	tmc->word_used = 0;
	tmc->wrapped = false;
	tmc->memory_error = false;
	tmc->trigger = TMC_TRIGGER_AWAITED;
	tmc->formatter = (struct formatter){
		.bypass = !(tmc->ffcr & (FFCR_ENFT | FFCR_ENTI)),
		.id_repeat_frames = 8, /* as in captures from Juno */
		.store = store_frame,
		.owner = &tmc->c,
	};

	error = misconfiguration(tmc);
	if (error)
		violate(&tmc->c.region, "config", "%s", error);
	tmc->state = error ? TMC_STOPPED : TMC_RUNNING;
}

/* Without a flush first, what is upstream or in a FIFO is left behind. */
void tmc_disable(struct tmc *tmc)
{
	halt(tmc, TMC_DISABLED);
	tmc->level_bytes = 0;
	tmc->abandoned = false;
}

static bool has_data(const struct tmc *tmc)
{
	if (tmc->mode == TMC_CIRCULAR)
		return tmc->state == TMC_STOPPED && tmc->level_bytes;
	return tmc->mode == TMC_SOFTWARE_FIFO && tmc->level_bytes;
}

/* When it is disabled, RRD is a plain window on the memory. */
u32 tmc_read_data(struct tmc *tmc)
{
	u32 word = RRD_NO_DATA;

	if (tmc->state != TMC_DISABLED) {
		if (!has_data(tmc))
			return word;
		tmc->level_bytes -= sizeof(word);
	}
	memory_access(tmc, tmc->rrp, &word, sizeof(word), false);
	advance(tmc, &tmc->rrp, sizeof(word));
	return word;
}

void tmc_write_data(struct tmc *tmc, u32 word)
{
	memory_access(tmc, tmc->rwp, &word, sizeof(word), true);
	advance(tmc, &tmc->rwp, sizeof(word));
}

/* Less than a memory word cannot leave the formatter without a flush. */
static void fifo_drain(struct tmc *tmc)
{
	while (tmc->level_bytes >= (tmc->draining ? 1 : tmc_word_bytes(tmc))) {
		const struct beat *beat = &tmc->fifo[tmc->fifo_first];

		if (!atb_ready(tmc->c.outputs, beat->id))
			return;
		atb_send(tmc->c.outputs, beat);
		tmc->fifo_first = (tmc->fifo_first + 1) % MAX_FIFO_BEATS;
		tmc->level_bytes -= sizeof(beat->data);
	}
}

static void fifo_accept(struct tmc *tmc, const struct beat *beat)
{
	unsigned int beats = tmc->level_bytes / sizeof(beat->data);

	tmc->fifo[(tmc->fifo_first + beats) % MAX_FIFO_BEATS] = *beat;
	fill(tmc, sizeof(beat->data));
	fifo_drain(tmc);
}

static bool fifo_flush(struct tmc *tmc)
{
	bool inputs_done;

	tmc->draining = true;
	fifo_drain(tmc);
	inputs_done = atb_flush_inputs(&tmc->c, BIT(0));
	tmc->draining = false;
	return inputs_done && !tmc->level_bytes;
}

static bool is_running_fifo(const struct tmc *tmc)
{
	return tmc->state == TMC_RUNNING && tmc->mode == TMC_HARDWARE_FIFO;
}

/* A TMC that is not running discards, so as not to stall a replicator. */
bool tmc_ready(struct component *c, unsigned int port, u8 id)
{
	struct tmc *tmc = to_tmc(c);

	if (tmc->state != TMC_RUNNING || tmc->mode == TMC_CIRCULAR)
		return true;
	if (tmc->mode == TMC_HARDWARE_FIFO)
		return tmc->level_bytes <
		       MIN(tmc_bytes(tmc), MAX_FIFO_BEATS * 4);
	/* Room for the word that this beat may end, and for a stop. */
	return tmc->level_bytes + 2 * tmc_word_bytes(tmc) <= tmc_bytes(tmc);
}

static void mark_trigger(struct tmc *tmc, u32 reason)
{
	if (tmc->ffcr & FFCR_ENTI && tmc->ffcr & reason)
		formatter_put(&tmc->formatter, ATB_TRIGGER_ID, 0);
}

static void trigger_event(struct tmc *tmc)
{
	tmc->trigger = TMC_TRIGGER_DONE;
	mark_trigger(tmc, FFCR_TRIGONTRIGEVT);
	if (tmc->ffcr & FFCR_STOPONTRIGEVT) {
		halt(tmc, TMC_STOPPED);
	} else if (tmc->ffcr & FFCR_FONTRIGEVT) {
		/* Not from here: the source is in the middle of a transfer. */
		tmc->flushing = true;
		board.resume_wanted = true;
	}
}

void tmc_accept(struct component *c, unsigned int port, const struct beat *beat)
{
	struct tmc *tmc = to_tmc(c);

	if (tmc->state != TMC_RUNNING)
		return;
	if (tmc->mode == TMC_HARDWARE_FIFO) {
		fifo_accept(tmc, beat);
		return;
	}
	if (beat->id == ATB_TRIGGER_ID && tmc->mode == TMC_CIRCULAR)
		start_counting(tmc);
	if (beat->id != ATB_TRIGGER_ID || !tmc->formatter.bypass)
		for (unsigned int i = 0; i < beat->bytes; i++)
			formatter_put(&tmc->formatter, beat->id, beat->data[i]);

	if (tmc->memory_error)
		halt(tmc, TMC_STOPPED);
	else if (tmc->trigger == TMC_TRIGGER_DUE)
		trigger_event(tmc);
}

void tmc_trigger(struct component *c, enum trigger signal)
{
	struct tmc *tmc = to_tmc(c);

	if (tmc->state != TMC_RUNNING)
		return;
	if (signal == TRIGGER_FLUSHIN && tmc->ffcr & FFCR_FONFLIN) {
		tmc->flushing = true;
		board.resume_wanted = true;
	} else if (signal == TRIGGER_TRIGIN && tmc->mode == TMC_CIRCULAR) {
		start_counting(tmc);
		tmc->mark_wanted = true;
		board.resume_wanted = true;
	}
}

/* A request from downstream is no stop event, whatever StopOnFl says. */
bool tmc_flush(struct component *c)
{
	return !is_running_fifo(to_tmc(c)) || fifo_flush(to_tmc(c));
}

static bool sink_flush(struct tmc *tmc)
{
	if (!atb_flush_inputs(&tmc->c, BIT(0)) || tmc->state != TMC_RUNNING)
		return false;
	mark_trigger(tmc, FFCR_TRIGONFL);
	/* A circular buffer is padded only when it stops (DDI 0461, table 2-2). */
	if (tmc->mode == TMC_SOFTWARE_FIFO)
		pad(tmc);
	return true;
}

void tmc_resume(struct component *c)
{
	struct tmc *tmc = to_tmc(c);

	if (tmc->mark_wanted && tmc->state == TMC_RUNNING)
		mark_trigger(tmc, FFCR_TRIGONTRIGIN);
	tmc->mark_wanted = false;
	if (tmc->trigger == TMC_TRIGGER_DUE && tmc->state == TMC_RUNNING)
		trigger_event(tmc);
	if (is_running_fifo(tmc))
		fifo_drain(tmc);
	if (!tmc->flushing ||
	    !(is_running_fifo(tmc) ? fifo_flush(tmc) : sink_flush(tmc)))
		return;
	tmc->flushing = false;
	tmc->ffcr &= ~FFCR_FLUSHMAN;
	if (tmc->trigger == TMC_TRIGGER_DUE)
		trigger_event(tmc);
	if (tmc->ffcr & FFCR_STOPONFL || tmc->memory_error)
		halt(tmc, TMC_STOPPED);
}

bool tmc_leads_to_sink(struct component *c, unsigned int port, u8 id)
{
	struct tmc *tmc = to_tmc(c);

	if (tmc->mode == TMC_HARDWARE_FIFO)
		return tmc->state != TMC_DISABLED &&
		       atb_leads_to_sink(c->outputs, id);
	return tmc->state != TMC_DISABLED;
}
