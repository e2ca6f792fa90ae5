/* SPDX-License-Identifier: GPL-2.0-only */
/* The Trace Memory Controller, which is built as an ETB, an ETF or an ETR. */
#ifndef CST_TMC_H
#define CST_TMC_H

#include "coresight.h"

#define TMC_RSZ		       0x004
#define TMC_STS		       0x00c
#define TMC_STS_FULL	       BIT(0)
#define TMC_STS_TMCREADY       BIT(2)
#define TMC_STS_MEMERR	       BIT(5)
#define TMC_RRD		       0x010
#define TMC_RRP		       0x014
#define TMC_RWP		       0x018
#define TMC_TRG		       0x01c
#define TMC_CTL		       0x020
#define TMC_CTL_TRACECAPTEN    BIT(0)
#define TMC_MODE	       0x028
#define TMC_MODE_CIRCULAR      0
#define TMC_MODE_HARDWARE_FIFO 2
#define TMC_CBUFLEVEL	       0x030
#define TMC_BUFWM	       0x034
#define TMC_RRPHI	       0x038
#define TMC_RWPHI	       0x03c
#define TMC_AXICTL	       0x110
#define TMC_DBALO	       0x118
#define TMC_DBAHI	       0x11c
#define TMC_FFSR	       0x300
#define TMC_FFCR	       0x304
#define TMC_FFCR_ENFT	       BIT(0)
#define TMC_FFCR_ENTI	       BIT(1)
#define TMC_FFCR_FONFLIN       BIT(4)
#define TMC_FFCR_FONTRIGEVT    BIT(5)
#define TMC_FFCR_FLUSHMAN      BIT(6)
#define TMC_FFCR_STOPONFL      BIT(12)
#define TMC_FFCR_STOPONTRIGEVT BIT(13)

#define TMC_FRAME_BYTES 16
/* It would name the reserved trace ID 0x7f. RRD gives it when no trace is left. */
#define TMC_NO_FRAME 0xffffffff
#define TMC_DUMP \
	CST_DUMP(TMC_RSZ, TMC_STS, TMC_CTL, TMC_MODE, TMC_FFSR, TMC_FFCR)

/* DEVID.CONFIGTYPE */
enum tmc_config {
	TMC_CONFIG_ETB,
	TMC_CONFIG_ETR,
	TMC_CONFIG_ETF,
};

struct cst_tmc {
	struct cst_cs cs;
	/* The CoreSight SoC-600 version, which differs in the ETR. */
	bool soc600;
	unsigned int dma_bits;
	/* Where the trigger counter runs out; 0 in circular mode. */
	size_t limit_bytes;
	/* What that counter starts from. */
	u32 trg;
};

int cst_tmc_probe(struct cst_component *comp, enum tmc_config config,
		  struct cst_error *err);
int cst_tmc_claim(struct cst_component *comp, struct cst_error *err);
int cst_tmc_wait_ready(struct cst_component *comp, struct cst_error *err);
void cst_tmc_enable(struct cst_component *comp, u32 mode, u32 ffcr);
int cst_tmc_disable(struct cst_component *comp, struct cst_error *err);
void cst_tmc_capture(struct cst_component *comp, size_t bytes,
		     enum cst_mode mode);
size_t cst_tmc_level(struct cst_component *comp);
bool cst_tmc_has_trigger(struct cst_component *comp);
int cst_tmc_flush(struct cst_component *comp, struct cst_error *err);
void cst_tmc_stop_on_trigger(struct cst_component *comp, bool from_cti);
bool cst_tmc_stopped(struct cst_component *comp);
int cst_tmc_stop(struct cst_component *comp, struct cst_buffer *buffer,
		 struct cst_contents *contents,
		 int (*collect)(struct cst_component *comp,
				struct cst_buffer *buffer,
				struct cst_contents *contents,
				struct cst_error *err),
		 struct cst_error *err);

#endif /* CST_TMC_H */
