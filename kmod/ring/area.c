// SPDX-License-Identifier: GPL-2.0-only
/*
 * The data area of a ring. An ETR fills one contiguous segment at a time, so a
 * stream needs no scatter-gather, however large its ring is.
 */
#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/property.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "area.h"

/* The largest block that the page allocator has on every configuration. */
#define BLOCK_BYTES SZ_4M
/* Where memory is fragmented, a stream makes do with blocks down to this. */
#define MIN_BLOCK_BYTES	     SZ_64K
#define STREAM_SEGMENTS	     4
#define MAX_DRAINED_SEGMENTS 1024UL

static int area_init(struct cst_area *area, unsigned int nr_segments)
{
	area->segments =
		kvcalloc(nr_segments, sizeof(*area->segments), GFP_KERNEL);
	if (!area->segments)
		return -ENOMEM;
	area->nr_segments = nr_segments;
	return 0;
}

static bool area_block_alloc(struct cst_buffer *buffer, struct device *dev,
			     size_t bytes)
{
	buffer->pages = dma_alloc_pages(dev, PAGE_ALIGN(bytes), &buffer->dma,
					DMA_BIDIRECTIONAL,
					GFP_KERNEL | __GFP_RETRY_MAYFAIL |
						__GFP_NOWARN);
	if (!buffer->pages)
		return false;
	buffer->dev = dev;
	buffer->memory = page_address(buffer->pages);
	buffer->bytes = bytes;
	buffer->coherent = device_get_dma_attr(dev) == DEV_DMA_COHERENT;
	/*
	 * The pages have just been zeroed, and a dirty line would later overwrite trace.
	 * From here on the CPU only reads them, so they never need cleaning again.
	 */
	dma_sync_single_for_device(dev, buffer->dma, PAGE_ALIGN(bytes),
				   DMA_BIDIRECTIONAL);
	return true;
}

static void area_block_free(struct cst_buffer *buffer)
{
	if (buffer->pages)
		dma_free_pages(buffer->dev, PAGE_ALIGN(buffer->bytes),
			       buffer->pages, buffer->dma, DMA_BIDIRECTIONAL);
}

void cst_area_free(struct cst_area *area)
{
	while (area->nr_segments)
		area_block_free(&area->segments[--area->nr_segments].buffer);
	kvfree(area->segments);
	vfree(area->memory);
	*area = (struct cst_area){};
}

/* Finds by trying, to within a sixteenth, the largest block below @too_large. */
static size_t area_largest_block(struct device *dev, size_t too_large)
{
	struct cst_buffer trial;
	size_t middle, fits = 0;

	while (too_large - fits > max_t(size_t, fits / 16, PAGE_SIZE)) {
		middle = PAGE_ALIGN(fits + (too_large - fits) / 2);
		if (area_block_alloc(&trial, dev, middle)) {
			area_block_free(&trial);
			fits = middle;
		} else {
			too_large = middle;
		}
	}
	return fits;
}

static int area_alloc_contiguous(struct cst_area *area,
				 struct cst_component *sink, struct device *dev,
				 size_t bytes, struct cst_error *err)
{
	int ret = area_init(area, 1);

	if (ret || area_block_alloc(&area->segments->buffer, dev, bytes))
		return ret;
	return cst_fail(
		err, CST_CAUSE_MEMORY, sink,
		"no %zu KiB of contiguous memory for its buffer; the most is %zu KiB, but a stream can have more",
		bytes / SZ_1K, area_largest_block(dev, bytes) / SZ_1K);
}

/* Returns how many of the @bytes it got. If that is not all, it keeps none. */
static size_t area_alloc_blocks(struct cst_area *area, struct device *dev,
				size_t bytes, size_t block)
{
	unsigned int i;

	if (area_init(area, DIV_ROUND_UP(bytes, block)))
		return 0;
	area->stride = PAGE_ALIGN(block);
	for (i = 0; i < area->nr_segments; i++) {
		if (!area_block_alloc(&area->segments[i].buffer, dev, block)) {
			cst_area_free(area);
			return i * block;
		}
	}
	return bytes;
}

static int area_alloc_stream(struct cst_area *area, struct cst_component *sink,
			     struct device *dev, size_t bytes,
			     struct cst_error *err)
{
	/* The rest of the system needs some memory too. */
	u64 most =
		round_down((u64)totalram_pages() * PAGE_SIZE / 2, BLOCK_BYTES);
	size_t block = min_t(size_t, bytes / STREAM_SEGMENTS, BLOCK_BYTES);

	/* Small segments would be swapped too often. */
	if (block < MIN_BLOCK_BYTES)
		block = bytes / 2;
	if (bytes <= most) {
		do {
			most = area_alloc_blocks(area, dev, bytes, block);
			block = round_down(block / 2, SZ_1K);
		} while (most < bytes && block >= MIN_BLOCK_BYTES);
	}
	if (most >= bytes)
		return 0;
	return cst_fail(err, CST_CAUSE_MEMORY, sink,
			"no %zu KiB of memory for its buffer; the most is %llu KiB",
			bytes / SZ_1K, most / SZ_1K);
}

static int area_alloc_drained(struct cst_area *area, struct cst_component *sink,
			      size_t bytes, bool stream,
			      struct cst_quota *quota, struct cst_error *err)
{
	size_t own = sink->desc.buffer_bytes;
	unsigned int i;
	int ret;

	if (bytes && (stream ? bytes < own : bytes != own))
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, sink,
				"its buffer is on the chip, and holds %zu bytes",
				own);
	ret = area_init(area,
			stream ? clamp_t(size_t,
					 DIV_ROUND_UP(bytes ?: BLOCK_BYTES, own),
					 2, MAX_DRAINED_SEGMENTS) :
				 1);
	if (ret)
		return ret;
	ret = cst_quota_charge(quota, area->nr_segments * own, err);
	if (ret)
		return ret;
	area->stride = own;
	area->memory = vmalloc_user(area->nr_segments * own);
	if (!area->memory)
		return -ENOMEM;
	for (i = 0; i < area->nr_segments; i++) {
		area->segments[i].buffer.memory = area->memory + i * own;
		area->segments[i].buffer.bytes = own;
	}
	return 0;
}

int cst_area_alloc(struct cst_area *area, struct cst_component *sink,
		   size_t bytes, enum cst_mode mode, struct cst_quota *quota,
		   struct cst_error *err)
{
	bool stream = mode == CST_MODE_STREAM;
	struct device *dev;
	int ret;

	if (!sink || !sink->driver->sink->stopped)
		return area_init(area, 1);
	if (!sink->driver->sink->dma_device)
		return area_alloc_drained(area, sink, bytes, stream, quota, err);
	dev = sink->driver->sink->dma_device(sink);
	if (IS_ERR(dev))
		return PTR_ERR(dev);
	if (!bytes)
		bytes = stream ? STREAM_SEGMENTS * BLOCK_BYTES : BLOCK_BYTES;
	/* A large stream has whole blocks. */
	ret = cst_quota_charge(quota,
			       stream && bytes > STREAM_SEGMENTS * BLOCK_BYTES ?
				       round_up(bytes, BLOCK_BYTES) :
				       bytes,
			       err);
	if (ret)
		return ret;
	if (stream)
		return area_alloc_stream(area, sink, dev, bytes, err);
	return area_alloc_contiguous(area, sink, dev, bytes, err);
}

/* A buffer of the driver's own for @sink, as small as that allows. */
int cst_buffer_alloc(struct cst_buffer *buffer, struct cst_component *sink)
{
	struct device *dev;

	if (!sink->driver->sink->dma_device) {
		buffer->bytes = sink->desc.buffer_bytes;
		buffer->memory = kvmalloc(buffer->bytes, GFP_KERNEL);
		return buffer->memory ? 0 : -ENOMEM;
	}
	dev = sink->driver->sink->dma_device(sink);
	if (IS_ERR(dev))
		return PTR_ERR(dev);
	return area_block_alloc(buffer, dev, PAGE_SIZE) ? 0 : -ENOMEM;
}

/* It may be zeroed. */
void cst_buffer_free(struct cst_buffer *buffer)
{
	if (buffer->pages)
		area_block_free(buffer);
	else
		kvfree(buffer->memory);
}

int cst_area_mmap(struct cst_area *area, struct vm_area_struct *vma)
{
	size_t span = PAGE_ALIGN(cst_area_span(area));
	struct cst_segment *segment = area->segments;
	size_t block = PAGE_ALIGN(segment->buffer.bytes);
	unsigned long at;
	int ret = 0;

	if (vma->vm_end - vma->vm_start > span)
		return -EINVAL;
	if (area->memory)
		return remap_vmalloc_range(vma, area->memory, 0);
	for (at = vma->vm_start; !ret && at < vma->vm_end;
	     at += block, segment++)
		ret = remap_pfn_range(vma, at,
				      page_to_pfn(segment->buffer.pages),
				      min_t(size_t, block, vma->vm_end - at),
				      vma->vm_page_prot);
	return ret;
}
