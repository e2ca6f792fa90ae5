// SPDX-License-Identifier: MIT
/* What TI's bin2tdf takes: the dump, and a .dcm file for each stream in it. */
#include "dcm.h"
#include "export.h"
#include "output.h"

static int write_dump(const struct buffer *buffer, const char *path)
{
	struct output output;

	if (output_open(&output, path))
		return -1;
	vec_for_each(piece, &buffer->pieces)
		fwrite(piece->data, 1, piece->bytes, output.file);
	return output_close(&output);
}

static int write_side_file(const struct bus_input *input, const char *dump,
			   unsigned int trace_id, bool several)
{
	char *path = dcm_path(dump, several ? trace_id : 0);
	struct output output;
	int ret = output_open(&output, path);

	if (!ret) {
		dcm_write(output.file, input, trace_id);
		ret = output_close(&output);
	}
	if (!ret)
		note("decode it with: bin2tdf -bin %s -dcmfile %s -rcvr ETB -procid stm -devicekey JTAG_ID -output FILE.tdf",
		     dump, path);
	free(path);
	return ret;
}

int export_ti(struct export_job *export)
{
	const struct bus_input *input = export->bus;
	const char *path = export->path;
	bool used[NR_TRACE_IDS] = {};
	unsigned int id, count = 0;

	if (!input->buffer || !input->capture ||
	    (input->decoder_flags & CST_FRAMES_FROM_PORT))
		return fail(
			"TI's decoder takes the contents of a buffer, which only a recording with --traced has");
	if (!strcmp(path, "-"))
		return fail("this format is two files, so -o must name one");
	vec_for_each(probe, &input->probes) {
		id = (*probe)->info.trace_id % NR_TRACE_IDS;
		count += (*probe)->expected && !used[id];
		used[id] |= (*probe)->expected;
	}
	if (write_dump(input->buffer, path))
		return -1;
	for (id = 0; id < NR_TRACE_IDS; id++)
		if (used[id] && write_side_file(input, path, id, count > 1))
			return -1;
	return 0;
}
