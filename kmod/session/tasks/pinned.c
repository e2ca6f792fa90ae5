// SPDX-License-Identifier: GPL-2.0-only
/* Pages of code that a process can write to, kept for the reader as a file. */
#include <linux/anon_inodes.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "notice.h"
#include "quota.h"

struct cst_pinned {
	struct cst_quota quota;
	unsigned int nr_pages;
	struct page *pages[];
};

/*
 * For the current process. Asking to write gives it its own copy of each page now, so
 * that its later writes land in the pinned ones. Returns NULL if that fails.
 */
struct cst_pinned *cst_pinned_create(unsigned long address, size_t bytes)
{
	int got, nr_pages = bytes >> PAGE_SHIFT;
	struct cst_pinned *pinned =
		kvzalloc(struct_size(pinned, pages, nr_pages),
			 GFP_KERNEL_ACCOUNT);

	if (!pinned)
		return NULL;
	got = pin_user_pages_fast(address, nr_pages, FOLL_WRITE | FOLL_LONGTERM,
				  pinned->pages);
	pinned->nr_pages = max(got, 0);
	if (got == nr_pages)
		return pinned;
	cst_pinned_free(pinned);
	return NULL;
}

void cst_pinned_free(struct cst_pinned *pinned)
{
	if (!pinned)
		return;
	unpin_user_pages(pinned->pages, pinned->nr_pages);
	cst_quota_release(&pinned->quota);
	kvfree(pinned);
}

static ssize_t pinned_read(struct kiocb *iocb, struct iov_iter *to)
{
	struct cst_pinned *pinned = iocb->ki_filp->private_data;
	size_t offset, copied, done = 0;

	while (iov_iter_count(to) &&
	       iocb->ki_pos >> PAGE_SHIFT < pinned->nr_pages) {
		offset = offset_in_page(iocb->ki_pos);
		copied = copy_page_to_iter(
			pinned->pages[iocb->ki_pos >> PAGE_SHIFT], offset,
			PAGE_SIZE - offset, to);
		if (!copied)
			return done ?: -EFAULT;
		iocb->ki_pos += copied;
		done += copied;
	}
	return done;
}

static int pinned_release(struct inode *inode, struct file *file)
{
	cst_pinned_free(file->private_data);
	return 0;
}

static const struct file_operations pinned_fops = {
	.owner = THIS_MODULE,
	.read_iter = pinned_read,
	.release = pinned_release,
};

/* Takes over the pages, even if it fails. The file outlasts the session, so it is charged. */
struct file *cst_pinned_open(struct cst_pinned *pinned, struct cst_error *err)
{
	int ret = cst_quota_charge(&pinned->quota,
				   (size_t)pinned->nr_pages << PAGE_SHIFT, err);
	struct file *file = ret ? ERR_PTR(ret) :
				  anon_inode_getfile("[cst-code]", &pinned_fops,
						     pinned, O_RDONLY);

	if (IS_ERR(file))
		cst_pinned_free(pinned);
	else
		file->f_mode |= FMODE_PREAD;
	return file;
}
