/* SPDX-License-Identifier: GPL-2.0-only */
/* The ETMv4 trace unit, through its memory-mapped interface. */
#ifndef CST_ETM4_H
#define CST_ETM4_H

#include "coresight.h"

#define TRCPRGCTLR		  0x004
#define TRCPRGCTLR_EN		  BIT(0)
#define TRCPROCSELR		  0x008
#define TRCSTATR		  0x00c
#define TRCSTATR_IDLE		  BIT(0)
#define TRCSTATR_PMSTABLE	  BIT(1)
#define TRCCONFIGR		  0x010
#define TRCCONFIGR_RES1		  BIT(0)
#define TRCCONFIGR_BB		  BIT(3)
#define TRCCONFIGR_CCI		  BIT(4)
#define TRCCONFIGR_CID		  BIT(6)
#define TRCCONFIGR_VMID		  BIT(7)
#define TRCCONFIGR_TS		  BIT(11)
#define TRCCONFIGR_RS		  BIT(12)
#define TRCCONFIGR_VMIDOPT	  BIT(15)
#define TRCAUXCTLR		  0x018
#define TRCEVENTCTL0R		  0x020
#define TRCEVENTCTL0R_EVENT1	  GENMASK(15, 8)
#define TRCEVENTCTL1R		  0x024
#define TRCEVENTCTL1R_INSTEN0	  BIT(0)
#define TRCEVENTCTL1R_INSTEN1	  BIT(1)
#define TRCEVENTCTL1R_ATB	  BIT(11)
#define TRCSTALLCTLR		  0x02c
#define TRCSTALLCTLR_LEVEL	  GENMASK(3, 0)
#define TRCSTALLCTLR_ISTALL	  BIT(8)
#define TRCSTALLCTLR_NOOVERFLOW	  BIT(13)
#define TRCTSCTLR		  0x030
#define TRCSYNCPR		  0x034
#define TRCCCCTLR		  0x038
#define TRCBBCTLR		  0x03c
#define TRCTRACEIDR		  0x040
#define TRCVICTLR		  0x080
#define TRCVICTLR_SSSTATUS	  BIT(9)
#define TRCVICTLR_EXLEVEL	  GENMASK(23, 16)
#define TRCVIIECTLR		  0x084
#define TRCVIIECTLR_INCLUDE(pair) BIT(pair)
#define TRCVIIECTLR_EXCLUDE(pair) BIT(16 + (pair))
#define TRCVISSCTLR		  0x088
#define TRCVISSCTLR_START(n)	  BIT(n)
#define TRCVISSCTLR_STOP(n)	  BIT(16 + (n))
#define TRCVIPCSSCTLR		  0x08c
#define TRCCNTRLDVR(n)		  (0x140 + 4 * (n))
#define TRCCNTCTLR(n)		  (0x150 + 4 * (n))
#define TRCCNTCTLR_RLDEVENT	  GENMASK(15, 8)
#define TRCCNTCTLR_RLDSELF	  BIT(16)
#define TRCCNTVR(n)		  (0x160 + 4 * (n))
#define TRCIDR8			  0x180
#define TRCIDR9			  0x184
#define TRCIDR10		  0x188
#define TRCIDR11		  0x18c
#define TRCIDR12		  0x190
#define TRCIDR13		  0x194
#define TRCIDR0			  0x1e0
#define TRCIDR0_TRCBB		  BIT(5)
#define TRCIDR0_TRCCCI		  BIT(7)
#define TRCIDR0_RETSTACK	  BIT(9)
#define TRCIDR0_NUMEVENT	  GENMASK(11, 10)
#define TRCIDR0_TSSIZE		  GENMASK(28, 24)
#define TRCIDR1			  0x1e4
#define TRCIDR1_TRCARCHMAJ	  GENMASK(11, 8)
#define TRCIDR2			  0x1e8
#define TRCIDR2_CIDSIZE		  GENMASK(9, 5)
#define TRCIDR2_VMIDOPT		  GENMASK(30, 29)
#define TRCIDR3			  0x1ec
#define TRCIDR3_CCITMIN		  GENMASK(11, 0)
#define TRCIDR3_EXLEVEL		  GENMASK(23, 16)
#define TRCIDR3_SYNCPR		  BIT(25)
#define TRCIDR3_STALLCTL	  BIT(26)
#define TRCIDR3_SYSSTALL	  BIT(27)
#define TRCIDR3_NOOVERFLOW	  BIT(31)
#define TRCIDR3_NUMPROC		  (GENMASK(30, 28) | GENMASK(13, 12))
#define TRCIDR4			  0x1f0
#define TRCIDR4_NUMACPAIRS	  GENMASK(3, 0)
#define TRCIDR4_NUMPC		  GENMASK(15, 12)
#define TRCIDR4_NUMRSPAIR	  GENMASK(19, 16)
#define TRCIDR5			  0x1f4
#define TRCIDR5_ATBTRIG		  BIT(22)
#define TRCIDR5_NUMCNTR		  GENMASK(30, 28)
#define TRCRSCTLR(n)		  (0x200 + 4 * (n))
#define TRCRSCTLR_COUNTER(n)	  (2 << 16 | BIT(n))
#define TRCRSCTLR_ADDRESS(n)	  (4 << 16 | BIT(n))
#define TRCRSCTLR_INV		  BIT(20)
#define TRCOSLAR		  0x300
#define TRCOSLSR		  0x304
#define TRCOSLSR_OSLK		  BIT(1)
#define TRCPDCR			  0x310
#define TRCPDCR_PU		  BIT(3)
#define TRCPDSR			  0x314
#define TRCPDSR_POWER		  BIT(0)
#define TRCACVR(n)		  (0x400 + 8 * (n))
#define TRCACATR(n)		  (0x480 + 8 * (n))
#define TRCACATR_EXLEVEL	  GENMASK(15, 8)

/* The EXLEVEL fields have the Secure levels below the Non-secure ones. */
#define ETM4_EXLEVEL_NS(el) BIT(4 + (el))

/* An event names a resource selector, of which the first two are fixed. */
#define ETM4_EVENT_NEVER      0
#define ETM4_EVENT_ALWAYS     1
#define ETM4_SELECTOR_MARK    2
#define ETM4_SELECTOR_TRIGGER 3
#define ETM4_SELECTOR_TIME    4
/* A strobe excludes periodic timestamps. These two are a pair. */
#define ETM4_SELECTOR_TICK     4
#define ETM4_SELECTOR_WINDOW   5
#define ETM4_EVENT_WINDOW_ENDS (BIT(7) | ETM4_SELECTOR_TICK / 2)

struct cst_etm4 {
	struct cst_cs cs;
	bool was_os_locked;
	bool power_up;
	u32 found_pdcr;
	u64 found_trfcr;
	u32 idr3;
	u32 idr4;
	/* TRCVICTLR without the start/stop state. */
	u32 victlr;
	/* What event 0 does in this session. */
	u32 trigger_event;
	u32 trigger_ctl;
	bool has_counter;
	bool strobed;
	bool start_stop;
	bool idle;
};

/* etm4-options.c */
void cst_etm4_read_features(struct cst_component *comp);
void cst_etm4_program_events(struct cst_component *comp);
void cst_etm4_program_stall(struct cst_component *comp, bool on);
void cst_etm4_program_options(struct cst_component *comp,
			      const struct cst_config *config);

/* etm4-filter.c */
int cst_etm4_program_filters(struct cst_component *comp,
			     const struct cst_config *config,
			     struct cst_error *err);

#endif /* CST_ETM4_H */
