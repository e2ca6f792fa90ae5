// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace port. It comes out of reset running, and with no receiver to
 * clock it, stalls the replicator that feeds it. Once stopped, it discards.
 */
#include "coresight.h"
#include "arm-drivers.h"

#define TPIU_SUPPORTED_SIZES 0x000
#define TPIU_CURRENT_SIZE    0x004
#define TPIU_FFSR	     0x300
#define TPIU_FFSR_FTSTOPPED  BIT(1)
#define TPIU_FFCR	     0x304
#define TPIU_FFCR_ENFCONT    BIT(1)
#define TPIU_FFCR_FONMAN     BIT(6)
#define TPIU_FFCR_STOPFL     BIT(12)

static int tpiu_probe(struct cst_component *comp, struct cst_error *err)
{
	return cst_cs_identify(comp, CS_DEVTYPE_PORT, err);
}

static int tpiu_stop(struct cst_component *comp, struct cst_error *err)
{
	u32 ffcr = (cst_cs_read(comp, TPIU_FFCR) & TPIU_FFCR_ENFCONT) |
		   TPIU_FFCR_STOPFL;

	if (cst_cs_read(comp, TPIU_FFSR) & TPIU_FFSR_FTSTOPPED)
		return 0;
	cst_cs_write(comp, TPIU_FFCR, ffcr);
	cst_cs_write(comp, TPIU_FFCR, ffcr | TPIU_FFCR_FONMAN);
	return cst_cs_wait(comp, TPIU_FFSR, TPIU_FFSR_FTSTOPPED,
			   TPIU_FFSR_FTSTOPPED,
			   "the port to stop (FFSR.FtStopped)", err);
}

/*
 * A port whose clock is off never says that it has stopped (Arm KB 103488255), and Linux
 * lets that pass, so boards may rely on it. If the port really holds up the bus, the
 * session's first flush fails.
 */
static int tpiu_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_claim(comp, err);

	if (!ret)
		tpiu_stop(comp, NULL);
	return ret;
}

/* Continuous formatting needs no TRACECTL pin. */
static int tpiu_port_start(struct cst_component *comp, struct cst_buffer *buffer,
			   enum cst_mode mode, struct cst_error *err)
{
	u32 sizes = cst_cs_read(comp, TPIU_SUPPORTED_SIZES);
	u32 width = cst_property(comp, CST_PROPERTY_PORT_WIDTH, 0);

	if (width && !(sizes & BIT(width - 1)))
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
				"it cannot be %u pins wide; its widest is %d",
				width, fls(sizes));
	if (width)
		cst_cs_set(comp, TPIU_CURRENT_SIZE, BIT(width - 1));
	cst_cs_write(comp, TPIU_FFCR, TPIU_FFCR_ENFCONT);
	return cst_cs_wait(comp, TPIU_FFSR, TPIU_FFSR_FTSTOPPED, 0,
			   "the port to start (FFSR.FtStopped)", err);
}

static int tpiu_port_stop(struct cst_component *comp, struct cst_buffer *buffer,
			  struct cst_contents *contents, struct cst_error *err)
{
	return tpiu_stop(comp, err);
}

static const struct cst_sink_ops tpiu_sink_ops = {
	.start = tpiu_port_start,
	.stop = tpiu_port_stop,
};

const struct cst_driver cst_tpiu_driver = {
	.name = "TPIU",
	.nr_inputs = 1,
	.priv_bytes = sizeof(struct cst_cs),
	.dump = CST_DUMP(TPIU_SUPPORTED_SIZES, TPIU_CURRENT_SIZE, TPIU_FFSR,
			 TPIU_FFCR),
	.probe = tpiu_probe,
	.coresight = true,
	.claim = tpiu_claim,
	.release = cst_cs_release,
	.sink = &tpiu_sink_ops,
};
