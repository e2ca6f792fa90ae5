// SPDX-License-Identifier: MIT
#include "attributes.h"
#include "names.h"
#include "numbers.h"

/* clang-format off */
static const char *const opcodes[] = {
	"ReadNoSnoop", "ReadOnce", "ReadClean", "ReadUnique",
	"ReadNotSharedDirty", "ReadShared", "CleanUnique", "MakeUnique",
	"WriteNoSnoop", "WriteUnique", "WriteLineUnique", "WriteClean",
	"WriteBack", "WriteEvict", "WriteNoSnoopNonBlocking",
	[0x10] = "SnoopReadOnce", "SnoopReadShared", "SnoopCleanShared",
	"SnoopCleanInvalid", "SnoopMakeInvalid", "SnoopReadClean",
	"SnoopReadNotSharedDirty", "SnoopReadUnique",
	[0x20] = "DVMOperation", "DVMOperationMulti", "DVMSync", "DVMComplete",
	"DVMSnoopOperation", "DVMSnoopOperationMulti", "DVMSnoopSync",
	"DVMSnoopComplete", "CacheWarmShared", "CacheWarmUnique", "MMUWarm",
	"Evict",
	[0x30] = "CleanSharedPOU", "CleanInvalidPOU", "MakeInvalidPOU",
	[0x34] = "CleanSharedPOC", "CleanInvalidPOC", "MakeInvalidPOC",
	[0x38] = "ReadResponse", "SnoopResponse",
};

/* clang-format on */

static const char *const dir_symbols[] = { "write", "read" };
static const char *const amode_symbols[] = { "linear" };
static const char *const atype_symbols[] = { "physical", "intermediate",
					     "virtual", "translated" };
static const char *const clsize_symbols[] = { "16B", "32B", "64B", NULL,
					      "128B" };
static const char *const dtype_symbols[] = { "cpu-data", "cpu-instruction",
					     "dma" };
static const char *const fwpass_symbols[] = { "none", "security", "isolation",
					      "both" };
static const char *const allocations[] = { "none", "write", "read", "both" };
static const char *const memtype_symbols[] = { "device", "write-back",
					       "write-through", "uncached" };
static const char *const priv_symbols[] = { "user", "supervisor", "hypervisor",
					    "hypervisor-supervisor" };
static const char *const sdomain_symbols[] = { "none", "inner", "outer",
					       "system" };

/* clang-format off */
static const struct attribute attributes[] = {
	[CST_ATTRIBUTE_ROUTEID] = { 12, "the initiator, by its route ID or its name" },
	[CST_ATTRIBUTE_DIR] = { 1, "direction, on VBUSM and VBUSP",
		dir_symbols, ARRAY_SIZE(dir_symbols) },
	[CST_ATTRIBUTE_OPCODE] = { 6, "operation, on VBUSM.C", opcodes, ARRAY_SIZE(opcodes) },
	[CST_ATTRIBUTE_BYTECOUNT] = { 10, "bytes in the burst" },
	[CST_ATTRIBUTE_AMODE] = { 2, "how the address advances",
		amode_symbols, ARRAY_SIZE(amode_symbols) },
	[CST_ATTRIBUTE_ASEL] = { 4, "0 if the address selects the target, 1 if that is preset" },
	[CST_ATTRIBUTE_ATYPE] = { 2, "kind of address",
		atype_symbols, ARRAY_SIZE(atype_symbols) },
	[CST_ATTRIBUTE_CHANID] = { 12, "channel, for permissions and translation downstream" },
	[CST_ATTRIBUTE_CLSIZE] = { 3, "cache line",
		clsize_symbols, ARRAY_SIZE(clsize_symbols) },
	[CST_ATTRIBUTE_CMSIDEBAND] = { 8, "mirrored sideband signals; needs a layout entry" },
	[CST_ATTRIBUTE_CSIDEBAND] = { 8, "sideband signals" },
	[CST_ATTRIBUTE_DTYPE] = { 2, "what made the access",
		dtype_symbols, ARRAY_SIZE(dtype_symbols) },
	[CST_ATTRIBUTE_EMUDBG] = { 1, "1 if a debugger issued it" },
	[CST_ATTRIBUTE_EPRIORITY] = { 3, "escalated priority; 0 is the highest" },
	[CST_ATTRIBUTE_EXCL] = { 1, "1 if it is exclusive" },
	[CST_ATTRIBUTE_FLUSH] = { 1, "1 if it was blocked" },
	[CST_ATTRIBUTE_FWPASS] = { 2, "firewalls that have checked it",
		fwpass_symbols, ARRAY_SIZE(fwpass_symbols) },
	[CST_ATTRIBUTE_INNER] = { 2, "accesses that allocate in inner caches",
		allocations, ARRAY_SIZE(allocations) },
	[CST_ATTRIBUTE_INTEREST] = { 1, "1 if it is flagged as of interest" },
	[CST_ATTRIBUTE_MEMTYPE] = { 2, "type of memory",
		memtype_symbols, ARRAY_SIZE(memtype_symbols) },
	[CST_ATTRIBUTE_ORDERID] = { 4, "a target keeps the order within one of these" },
	[CST_ATTRIBUTE_OUTER] = { 2, "accesses that allocate in outer caches",
		allocations, ARRAY_SIZE(allocations) },
	[CST_ATTRIBUTE_PABLE] = { 1, "1 if it may be prefetched" },
	[CST_ATTRIBUTE_PRIORITY] = { 3, "priority; 0 is the highest" },
	[CST_ATTRIBUTE_PRIV] = { 2, "privilege",
		priv_symbols, ARRAY_SIZE(priv_symbols) },
	[CST_ATTRIBUTE_PRIVID] = { 8, "who is responsible for it, to the firewalls" },
	[CST_ATTRIBUTE_QOS] = { 3, "quality of service" },
	[CST_ATTRIBUTE_RSEL] = { 4, "region" },
	[CST_ATTRIBUTE_SDOMAIN] = { 2, "shareability",
		sdomain_symbols, ARRAY_SIZE(sdomain_symbols) },
	[CST_ATTRIBUTE_SECURE] = { 1, "1 if it is secure" },
	[CST_ATTRIBUTE_VIRTID] = { 12, "virtualization ID" },
};
/* clang-format on */

const struct attribute *attribute_of(enum cst_attribute attribute)
{
	return &attributes[attribute];
}

const char *attribute_symbol(enum cst_attribute attribute, uint64_t value)
{
	return value < attributes[attribute].nr_symbols ?
		       attributes[attribute].symbols[value] :
		       NULL;
}

static int set_filter(struct cst_probe_desc *desc, enum cst_attribute attribute,
		      uint64_t value, uint64_t mask)
{
	if (desc->masks[attribute])
		return fail("there can be only one filter on %s; a mask lets it match several values",
			    cst_attribute_name(attribute));
	desc->values[attribute] = value & mask;
	desc->masks[attribute] = mask;
	return 0;
}

int filter_initiators(struct cst_probe_desc *desc, const char *list,
		      const struct initiators *initiators)
{
	unsigned int id, value = 0, mask = NR_ROUTE_IDS - 1, count = 0, matched;
	bool chosen[NR_ROUTE_IDS] = {};

	if (initiators_choose(initiators, list, chosen, NR_ROUTE_IDS))
		return -1;
	for (id = 0; id < NR_ROUTE_IDS; id++) {
		if (chosen[id] && !count++)
			value = id;
		if (chosen[id])
			mask &= ~(id ^ value);
	}
	matched = NR_ROUTE_IDS >> __builtin_popcount(mask);
	if (matched != count)
		return fail("a probe matches route IDs with one value and one mask, and none matches just %s; record them apart, or take in %u more IDs with --filter routeid=%#x/%#x",
			    list, matched - count, value & mask, mask);
	return set_filter(desc, CST_ATTRIBUTE_ROUTEID, value, mask);
}

static int parse_value(enum cst_attribute attribute, const char *text,
		       uint64_t *value)
{
	const struct attribute *about = &attributes[attribute];
	const char *symbol, *name = cst_attribute_name(attribute);
	unsigned int max = (1U << about->bits) - 1;
	struct names names = {};

	if (parse_number(text, value) && *value <= max)
		return 0;
	for (*value = 0; *value < about->nr_symbols; ++*value)
		if (about->symbols[*value] &&
		    !strcasecmp(about->symbols[*value], text))
			return 0;
	if (!about->symbols || parse_number(text, value))
		return fail("%s goes from 0 to %u (%#x), and cannot be \"%s\"",
			    name, max, max, text);
	for (*value = 0; *value < about->nr_symbols; ++*value) {
		symbol = about->symbols[*value];
		if (symbol)
			names_add(&names, symbol);
	}
	return fail_unknown(name, text, &names);
}

static int find_attribute(const char *wanted)
{
	struct names names = {};
	const char *name;
	int i;

	for (i = 0; (name = cst_attribute_name(i)); i++)
		if (!strcasecmp(name, wanted))
			return i;
	for (i = 0; (name = cst_attribute_name(i)); i++)
		names_add(&names, name);
	return fail_unknown("filter", wanted, &names);
}

static int parse_parts(struct cst_probe_desc *desc, char *rest,
		       const struct initiators *initiators)
{
	int attribute = find_attribute(trim(strsep(&rest, "=")));
	char *value_text = strsep(&rest, "/");
	uint64_t value, mask;

	if (attribute < 0)
		return -1;
	if (!value_text)
		return fail("a filter is NAME=VALUE or NAME=VALUE/MASK");
	if (attribute == CST_ATTRIBUTE_ROUTEID && !rest)
		return filter_initiators(desc, value_text, initiators);
	/* The layout may make CMSIDEBAND narrower than TI's guide has it. */
	mask = attribute == CST_ATTRIBUTE_CMSIDEBAND ?
		       0x3f :
		       (1U << attributes[attribute].bits) - 1;
	if (parse_value(attribute, trim(value_text), &value) ||
	    (rest && parse_value(attribute, trim(rest), &mask)))
		return -1;
	return set_filter(desc, attribute, value, rest ? mask : mask | value);
}

int filter_parse(struct cst_probe_desc *desc, const char *text,
		 const struct initiators *initiators)
{
	char *copy = copy_text(text);
	int ret = parse_parts(desc, copy, initiators);

	release(copy);
	return ret;
}
