// SPDX-License-Identifier: MIT
#include "lines.h"

const struct line *lines_at(const struct lines *lines, uint64_t address)
{
	size_t i = vec_search(row, &lines->rows, row->address <= address);

	return i && lines->rows.items[i - 1].file ? &lines->rows.items[i - 1] :
						    NULL;
}

void lines_free(struct lines *lines)
{
	if (!lines)
		return;
	vec_for_each(file, &lines->files)
		release(*file);
	release(lines->files.items);
	release(lines->rows.items);
	release(lines);
}
