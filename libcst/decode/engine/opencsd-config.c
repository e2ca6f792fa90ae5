// SPDX-License-Identifier: MIT
/* From a source's registers and its core's name to an OpenCSD decoder. */
#include <fnmatch.h>

#include "engine.h"
#include "opencsd.h"

/* Each decoder gets one unframed stream, so any valid ID will do. */
#define ANY_TRACE_ID	      0x10
#define STMTCSR_TRACEID_SHIFT 16

union config {
	ocsd_etmv3_cfg etm3;
	ocsd_ptm_cfg ptm;
	ocsd_etmv4_cfg etm4;
	ocsd_stm_cfg stm;
};

struct setup {
	const struct source *source;
	ocsd_arch_version_t arch;
	ocsd_core_profile_t profile;
	/* A register that is needed and not there. */
	const char *missing;
};

/* The trace protocol tells the architecture, and the name only refines it. */
static void identify_core(struct setup *setup)
{
	enum protocol protocol = setup->source->protocol;
	const char *core = setup->source->core;

	setup->arch = ARCH_V7;
	if (protocol == PROTOCOL_ETM4)
		setup->arch = ARCH_V8;
	if (!fnmatch("ARMv8.[3-9]*", core, FNM_CASEFOLD))
		setup->arch = ARCH_V8r3;
	if (protocol == PROTOCOL_ETE || !strcasecmp(core, "ARM-AA64"))
		setup->arch = ARCH_AA64;

	setup->profile = profile_CortexA;
	if (strcasestr(core, "-R"))
		setup->profile = profile_CortexR;
	/*
	 * In every M profile an exception return counts among the elements to be committed.
	 * OpenCSD before 1.8.3 knows that only of ARMv7-M, and all that it does for ARMv8-M
	 * alone concerns data trace, which it refuses.
	 */
	if (strcasestr(core, "-M")) {
		setup->profile = profile_CortexM;
		setup->arch = ARCH_V7;
	}
}

static uint32_t optional(struct setup *setup, const char *name, uint32_t value)
{
	const struct reg *reg = source_reg(setup->source, name);

	return reg ? reg->value : value;
}

static uint32_t required(struct setup *setup, const char *name)
{
	if (!source_reg(setup->source, name))
		setup->missing = name;
	return optional(setup, name, 0);
}

/* OpenCSD's types differ for protocols whose registers are the same. */
#define ETM3_FIELDS(setup)                                                  \
	.reg_idr = required(setup, "ETMIDR"),                               \
	.reg_ctrl = required(setup, "ETMCR"),                               \
	.reg_ccer = required(setup, "ETMCCER"), .reg_trc_id = ANY_TRACE_ID, \
	.arch_ver = (setup)->arch, .core_prof = (setup)->profile

#define ETM4_FIELDS(setup)                                       \
	.reg_idr0 = required(setup, "TRCIDR0"),                  \
	.reg_idr1 = optional(setup, "TRCIDR1", DEFAULT_TRCIDR1), \
	.reg_idr2 = required(setup, "TRCIDR2"),                  \
	.reg_idr8 = optional(setup, "TRCIDR8", 0),               \
	.reg_configr = required(setup, "TRCCONFIGR"),            \
	.reg_traceidr = ANY_TRACE_ID, .arch_ver = (setup)->arch, \
	.core_prof = (setup)->profile

/* Returns OpenCSD's name for the decoder, or NULL if it has none. */
static const char *configure(struct setup *setup, union config *config)
{
	switch (setup->source->protocol) {
	case PROTOCOL_ETM3:
		config->etm3 = (ocsd_etmv3_cfg){ ETM3_FIELDS(setup) };
		return OCSD_BUILTIN_DCD_ETMV3;
	case PROTOCOL_PTM:
		config->ptm = (ocsd_ptm_cfg){ ETM3_FIELDS(setup) };
		return OCSD_BUILTIN_DCD_PTM;
	case PROTOCOL_ETM4:
		config->etm4 = (ocsd_etmv4_cfg){ ETM4_FIELDS(setup) };
		config->etm4.reg_idr9 = optional(setup, "TRCIDR9", 0);
		config->etm4.reg_idr10 = optional(setup, "TRCIDR10", 0);
		config->etm4.reg_idr11 = optional(setup, "TRCIDR11", 0);
		config->etm4.reg_idr12 = optional(setup, "TRCIDR12", 0);
		config->etm4.reg_idr13 = optional(setup, "TRCIDR13", 0);
		return OCSD_BUILTIN_DCD_ETMV4I;
	case PROTOCOL_ETE:
		/* OpenCSD 1.3 shows ETE's packets only as those of an ETM of version 5. */
		config->etm4 = (ocsd_etmv4_cfg){ ETM4_FIELDS(setup) };
		config->etm4.reg_idr1 =
			0x500 |
			(optional(setup, "TRCDEVARCH", DEFAULT_TRCDEVARCH) >> 12 &
			 0xf0);
		return OCSD_BUILTIN_DCD_ETMV4I;
	case PROTOCOL_STM:
		config->stm = (ocsd_stm_cfg){
			.reg_tcsr = ANY_TRACE_ID << STMTCSR_TRACEID_SHIFT,
			/* Up to 256 masters and 65536 channels. */
			.reg_feat3r = 0x10000,
			.reg_devid = 0xff,
		};
		return OCSD_BUILTIN_DCD_STM;
	default:
		return NULL;
	}
}

dcd_tree_handle_t opencsd_new_decoder(const struct source *source, bool full,
				      struct opencsd *decoder)
{
	static const ocsd_trace_protocol_t protocols[] = {
		[PROTOCOL_ETM3] = OCSD_PROTOCOL_ETMV3,
		[PROTOCOL_PTM] = OCSD_PROTOCOL_PTM,
		[PROTOCOL_ETM4] = OCSD_PROTOCOL_ETMV4I,
		[PROTOCOL_ETE] = OCSD_PROTOCOL_ETMV4I,
		[PROTOCOL_STM] = OCSD_PROTOCOL_STM,
	};
	struct setup setup = { .source = source };
	dcd_tree_handle_t tree;
	union config config;
	const char *name;
	char text[256];
	ocsd_err_t err;

	identify_core(&setup);
	name = configure(&setup, &config);
	if (!name) {
		note("%s: %s trace is not decoded; \"cst extract\" gives its bytes",
		     source->name, protocol_name(source->protocol));
		return NULL;
	}
	if (setup.missing) {
		note("%s: decoding needs its register %s", source->name,
		     setup.missing);
		return NULL;
	}

	tree = must(ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0));
	decoder->speculates = optional(&setup, "TRCIDR8", 0);
	decoder->m_profile = setup.profile == profile_CortexM;
	decoder->return_stack = optional(&setup, "TRCCONFIGR", 0) & CONFIGR_RS;
	decoder->protocol = protocols[source->protocol];
	err = ocsd_dt_create_decoder(tree, name,
				     full ? OCSD_CREATE_FLG_FULL_DECODER :
					    OCSD_CREATE_FLG_PACKET_PROC,
				     &config, &decoder->id);
	if (err == OCSD_OK)
		return tree;
	ocsd_err_str(err, text, sizeof(text));
	note("%s: OpenCSD refuses its registers: %s", source->name, text);
	ocsd_destroy_dcd_tree(tree);
	return NULL;
}
