/* SPDX-License-Identifier: GPL-2.0-only */
/* ETMv3 and PTM, which share their registers, through the memory map. */
#ifndef CST_ETM3_H
#define CST_ETM3_H

#include "coresight.h"

#define ETMCR		       0x000
#define ETMCR_POWERDOWN	       BIT(0)
#define ETMCR_PORT	       (BIT(21) | GENMASK(6, 4))
#define ETMCR_BRANCH_BROADCAST BIT(8)
#define ETMCR_PROGBIT	       BIT(10)
#define ETMCR_ETMEN	       BIT(11)
#define ETMCR_CYCLE_ACCURATE   BIT(12)
#define ETMCR_CONTEXT_ID       GENMASK(15, 14)
#define ETMCR_TIMESTAMPS       BIT(28)
#define ETMCR_RETURN_STACK     BIT(29)
#define ETMCCR		       0x004
#define ETMCCR_PAIRS	       GENMASK(3, 0)
#define ETMCCR_COUNTERS	       GENMASK(15, 13)
#define ETMCCR_EXTOUTS	       GENMASK(22, 20)
#define ETMCCR_START_STOP      BIT(26)
#define ETMTRIGGER	       0x008
#define ETMSR		       0x010
#define ETMSR_OVERFLOW	       BIT(0)
#define ETMSR_PROGBIT	       BIT(1)
#define ETMSR_STARTED	       BIT(2)
#define ETMSCR		       0x014
#define ETMTSSCR	       0x018
#define ETMTSSCR_START(n)      BIT(n)
#define ETMTSSCR_STOP(n)       BIT(16 + (n))
#define ETMTECR2	       0x01c
#define ETMTEEVR	       0x020
#define ETMTECR1	       0x024
#define ETMTECR1_START_STOP    BIT(25)
#define ETMACVR(n)	       (0x040 + 4 * (n))
#define ETMACTR(n)	       (0x080 + 4 * (n))
/* An instruction of either size is executed, in any mode. */
#define ETMACTR_EXECUTE	     0x19
#define ETMCNTRLDVR0	     0x140
#define ETMCNTENR0	     0x150
#define ETMCNTENR_RES1	     BIT(17)
#define ETMCNTRLDEVR0	     0x160
#define ETMCNTVR0	     0x170
#define ETMEXTOUTEVR(n)	     (0x1a0 + 4 * (n))
#define ETMSYNCFR	     0x1e0
#define ETMIDR		     0x1e4
#define ETMIDR_MAJOR	     GENMASK(11, 8)
#define ETMIDR_MAJOR_ETM3    2
#define ETMIDR_MAJOR_PTM     3
#define ETMCCER		     0x1e8
#define ETMCCER_TIMESTAMPS   BIT(22)
#define ETMCCER_RETURN_STACK BIT(23)
#define ETMTSEVR	     0x1f8
#define ETMTRACEIDR	     0x200
#define ETMOSLAR	     0x300
#define ETMPDCR		     0x310
#define ETMPDCR_PU	     BIT(3)
#define ETMPDSR		     0x314

/* An event is a function of one resource, or of two. */
#define ETM3_SINGLE(n)	   (n)
#define ETM3_RANGE(pair)   (0x10 + (pair))
#define ETM3_COUNTER0_ZERO 0x40
#define ETM3_ALWAYS	   0x6f
#define ETM3_NOT(a)	   (1 << 14 | (a))
#define ETM3_NEITHER(a, b) (4 << 14 | (b) << 7 | (a))
#define ETM3_NEVER	   ETM3_NOT(ETM3_ALWAYS)

struct cst_etm3 {
	struct cst_cs cs;
	u32 found_cr;
	u32 found_pdcr;
	u32 ccr;
	/* ETMCR without ProgBit. */
	u32 cr;
	bool is_ptm;
	bool start_stop;
	bool marking;
	bool idle;
};

const char *cst_etm3_filter_fault(struct cst_component *comp,
				  const struct cst_filters *filters);
void cst_etm3_program_filters(struct cst_component *comp,
			      const struct cst_config *config);

#endif /* CST_ETM3_H */
