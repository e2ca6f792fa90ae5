// SPDX-License-Identifier: GPL-2.0-only
/* The TMC as an ETR, which writes straight into the ring's data area. */
#include <linux/dma-mapping.h>

#include "tmc.h"
#include "arm-drivers.h"

#define TMC_AXICTL_NONSECURE  BIT(1)
#define TMC_AXICTL_AXCACHE    GENMASK(5, 2)
#define TMC_AXICTL_WRBURSTLEN GENMASK(11, 8)
#define TMC_AXICTL_ARCACHE    GENMASK(19, 16)
#define TMC_DEVID_AXIAW_VALID BIT(16)
#define TMC_DEVID_AXIAW	      GENMASK(23, 17)

/*
 * AXI's AxCACHE. A coherent interconnect snoops only cacheable writes. But if Linux takes
 * the ETR for not coherent it invalidates the buffer, and would discard what such a write
 * had put into a cache. There the write is only bufferable and modifiable.
 */
#define AXI_WRITE_BACK 0xf
#define AXI_NOT_CACHED 0x3

#define DEFAULT_DMA_BITS 40
/* Four beats fit the smallest write buffer that a TMC can be built with. */
#define BURST_BEATS 4

static int etr_probe(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_tmc_probe(comp, TMC_CONFIG_ETR, err);
	struct cst_tmc *tmc = comp->priv;
	u32 devid;

	if (ret)
		return ret;
	devid = cst_cs_read(comp, CS_DEVID);
	tmc->dma_bits = DEFAULT_DMA_BITS;
	if (devid & TMC_DEVID_AXIAW_VALID)
		tmc->dma_bits =
			clamp_t(u32, FIELD_GET(TMC_DEVID_AXIAW, devid), 32, 64);
	return 0;
}

static struct device *etr_dma_device(struct cst_component *comp)
{
	struct cst_tmc *tmc = comp->priv;

	return cst_binding_dma_device(comp->binding, tmc->dma_bits);
}

static void etr_write_address(struct cst_component *comp, u32 low, u32 high,
			      dma_addr_t address)
{
	cst_cs_write(comp, low, lower_32_bits(address));
	cst_cs_write(comp, high, upper_32_bits(address));
}

static void etr_point_at(struct cst_component *comp, struct cst_buffer *buffer)
{
	struct cst_tmc *tmc = comp->priv;
	u32 cache = buffer->coherent ? AXI_WRITE_BACK : AXI_NOT_CACHED;
	u32 axictl = TMC_AXICTL_NONSECURE |
		     FIELD_PREP(TMC_AXICTL_AXCACHE, cache) |
		     FIELD_PREP(TMC_AXICTL_WRBURSTLEN, BURST_BEATS - 1);

	if (tmc->soc600)
		axictl |= FIELD_PREP(TMC_AXICTL_ARCACHE, cache);
	cst_cs_set(comp, TMC_AXICTL, axictl);
	cst_cs_set(comp, TMC_RSZ, buffer->bytes / 4);
	cst_cs_set(comp, TMC_DBALO, lower_32_bits(buffer->dma));
	cst_cs_set(comp, TMC_DBAHI, upper_32_bits(buffer->dma));
	if (!tmc->soc600)
		return;
	/* This version carries on from its last capture unless it is reset. */
	etr_write_address(comp, TMC_RRP, TMC_RRPHI, buffer->dma);
	etr_write_address(comp, TMC_RWP, TMC_RWPHI, buffer->dma);
	cst_cs_write(comp, TMC_STS, 0);
}

static int etr_start(struct cst_component *comp, struct cst_buffer *buffer,
		     enum cst_mode mode, struct cst_error *err)
{
	u32 auth = cst_cs_read(comp, CS_AUTHSTATUS);
	int ret;

	if (FIELD_GET(CS_AUTHSTATUS_NSID, auth) == CS_AUTH_DISABLED)
		return cst_fail(
			err, CST_CAUSE_FIRMWARE, comp,
			"firmware has invasive debug turned off, so it may not write to memory; an on-chip sink may still work");
	ret = cst_tmc_wait_ready(comp, err);
	if (ret)
		return ret;
	etr_point_at(comp, buffer);
	cst_tmc_capture(comp, buffer->bytes, mode);
	return 0;
}

static int etr_collect(struct cst_component *comp, struct cst_buffer *buffer,
		       struct cst_contents *contents, struct cst_error *err)
{
	/* A buffer is under 4 GiB, so the low halves give the offset. */
	u32 end = cst_cs_read(comp, TMC_RWP) - lower_32_bits(buffer->dma);

	/* Unlike the other reads, this is ordered before those of memory. */
	if (readl(comp->regs + TMC_STS) & TMC_STS_MEMERR)
		return cst_fail(
			err, CST_CAUSE_HARDWARE, comp,
			"the bus refused its writes to memory (STS.MemErr); an IOMMU or a firewall may be in the way");
	if (end >= buffer->bytes)
		return cst_fail(err, CST_CAUSE_HARDWARE, comp,
				"its write pointer is outside its buffer");
	end = round_down(end, TMC_FRAME_BYTES);
	contents->oldest = contents->wrapped ? end : 0;
	contents->bytes = contents->wrapped ? buffer->bytes : end;
	if (contents->bytes)
		dma_sync_single_for_cpu(buffer->dev, buffer->dma,
					contents->bytes, DMA_BIDIRECTIONAL);
	return 0;
}

static int etr_stop(struct cst_component *comp, struct cst_buffer *buffer,
		    struct cst_contents *contents, struct cst_error *err)
{
	return cst_tmc_stop(comp, buffer, contents, etr_collect, err);
}

static const struct cst_sink_ops etr_sink_ops = {
	.stops_by_count = true,
	.dma_device = etr_dma_device,
	.start = etr_start,
	.level = cst_tmc_level,
	.has_trigger = cst_tmc_has_trigger,
	.flush = cst_tmc_flush,
	.stop_on_trigger = cst_tmc_stop_on_trigger,
	.stopped = cst_tmc_stopped,
	.stop = etr_stop,
};

const struct cst_driver cst_etr_driver = {
	.name = "TMC-ETR",
	.nr_inputs = 1,
	.priv_bytes = sizeof(struct cst_tmc),
	.dump = TMC_DUMP,
	.probe = etr_probe,
	.coresight = true,
	.claim = cst_tmc_claim,
	.release = cst_cs_release,
	.sink = &etr_sink_ops,
};
