// SPDX-License-Identifier: GPL-2.0-only
/* A page of an STM's software ports, for a program to write markers to. */
#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "topology.h"

struct markers {
	struct cst_component *stm;
	unsigned int page;
};

static int markers_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct markers *markers = file->private_data;
	phys_addr_t ports = cst_property(markers->stm, CST_PROPERTY_STIMULUS, 0);

	if (!(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	vma->vm_page_prot = pgprot_device(vma->vm_page_prot);
	return vm_iomap_memory(vma, ports + markers->page * PAGE_SIZE,
			       PAGE_SIZE);
}

static void markers_free(struct markers *markers)
{
	struct cst_component *stm = markers->stm;

	lockdep_assert_held(&cst_lock);
	__clear_bit(markers->page, stm->stimulus_pages);
	cst_component_put(stm);
	atomic_dec(&stm->topo->users);
	kfree(markers);
}

/* A mapping holds the file, so the STM stays powered while it can be written. */
static int markers_release(struct inode *inode, struct file *file)
{
	mutex_lock(&cst_lock);
	markers_free(file->private_data);
	mutex_unlock(&cst_lock);
	return 0;
}

static const struct file_operations markers_fops = {
	.owner = THIS_MODULE,
	.mmap = markers_mmap,
	.release = markers_release,
};

struct cst_component *cst_markers_find_stm(struct cst_topology *topo,
					   struct cst_error *err)
{
	struct cst_component *comp;

	cst_for_each_component(comp, topo)
		if (comp->driver->ports &&
		    cst_property(comp, CST_PROPERTY_STIMULUS, 0))
			return comp;
	cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
		 "markers need an Arm STM with the address of its stimulus ports, and the topology has none");
	return NULL;
}

static int markers_take(struct markers *markers, struct cst_markers_args *args,
			struct cst_error *err)
{
	struct cst_component *stm = markers->stm;
	const struct cst_port_layout *ports = stm->driver->ports;
	unsigned int nr_pages;
	int ret = cst_component_get(stm, err);

	if (ret)
		return ret;
	nr_pages = min_t(size_t, CST_STIMULUS_BYTES,
			 stm->nr_channels * ports->channel_bytes) /
		   PAGE_SIZE;
	markers->page = find_first_zero_bit(stm->stimulus_pages, nr_pages);
	if (markers->page >= nr_pages) {
		cst_component_put(stm);
		return cst_fail(err, CST_CAUSE_IN_USE, stm,
				"other programs have all of its channels");
	}
	__set_bit(markers->page, stm->stimulus_pages);
	atomic_inc(&stm->topo->users);

	args->nr_channels = PAGE_SIZE / ports->channel_bytes;
	args->first_channel = markers->page * args->nr_channels;
	args->channel_bytes = ports->channel_bytes;
	args->data_offset = ports->data_offset;
	return 0;
}

static struct file *markers_open(struct cst_markers_args *args,
				 struct cst_error *err)
{
	struct cst_topology *topo = cst_topology_require(err);
	struct cst_component *stm = topo ? cst_markers_find_stm(topo, err) :
					   NULL;
	struct markers *markers;
	struct file *file;
	int ret;

	if (!stm)
		return ERR_PTR(-ENOENT);
	markers = kzalloc(sizeof(*markers), GFP_KERNEL);
	if (!markers)
		return ERR_PTR(-ENOMEM);
	markers->stm = stm;
	ret = markers_take(markers, args, err);
	if (ret) {
		kfree(markers);
		return ERR_PTR(ret);
	}
	file = anon_inode_getfile("[cst-markers]", &markers_fops, markers,
				  O_RDWR);
	if (IS_ERR(file))
		markers_free(markers);
	return file;
}

struct file *cst_markers_open(struct cst_markers_args *args,
			      struct cst_error *err)
{
	struct file *file;

	if (!perfmon_capable())
		return ERR_PTR(cst_fail(err, CST_CAUSE_PRIVILEGE, NULL,
					"writing markers needs CAP_PERFMON"));
	mutex_lock(&cst_lock);
	file = markers_open(args, err);
	mutex_unlock(&cst_lock);
	return file;
}
