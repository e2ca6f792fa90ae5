// SPDX-License-Identifier: MIT
/* Walking ROM tables. They list the components, and say nothing of links. */
#include <stdio.h>

#include "cli.h"
#include "dt.h"
#include "scan.h"

#define ENTRY_PRESENT  1
#define ENTRY_OFFSET   0xfffff000
#define CIDR_PRIMECELL 0xb105f00d
#define CIDR_ROM_TABLE 0xb105100d
#define DEVARCH_ID     0xfff0ffff
#define DEVARCH_ETM4   0x47704a13
#define DEVARCH_ETE    0x47705a13
#define DEVTYPE_ETM    0x13
#define DEVAFF_VALID   0x80000000
#define PART_ETB10     0x907
#define PART_TBR       0xedf

struct scan {
	struct journal journal;
	unsigned int flags;
	/* Every address that a table has named, in order. */
	DECLARE_VEC(uint64_t) addresses;
	unsigned int counts[CST_KIND_OTHER + 1];
	unsigned int nr_trace_units;
	unsigned int nr_found;
};

static enum cst_kind buffer_kind(uint32_t part, uint32_t devid)
{
	static const enum cst_kind configs[] = { CST_KIND_TMC_ETB,
						 CST_KIND_TMC_ETR,
						 CST_KIND_TMC_ETF, 0 };

	if (part == PART_ETB10)
		return CST_KIND_ETB10;
	return part == PART_TBR ? CST_KIND_TI_TBR : configs[devid >> 6 & 3];
}

enum cst_kind kind_identified(const struct cst_identify_args *id)
{
	uint32_t part = id->pidr & 0xfff;

	if (id->cidr == CIDR_PRIMECELL)
		return part == 0x09c || part == 0x101 || part == 0x193 ?
			       CST_KIND_TSGEN :
			       0;
	switch (id->devtype) {
	case DEVTYPE_ETM:
		if ((id->devarch & DEVARCH_ID) == DEVARCH_ETE)
			return 0;
		return (id->devarch & DEVARCH_ID) == DEVARCH_ETM4 ?
			       CST_KIND_ETM4 :
			       CST_KIND_ETM3;
	case 0x11:
		return CST_KIND_TPIU;
	case 0x12:
		return CST_KIND_FUNNEL;
	case 0x14:
		return CST_KIND_CTI;
	case 0x21:
	case 0x32:
		return buffer_kind(part, id->devid);
	case 0x22:
		return CST_KIND_REPLICATOR;
	case 0x63:
		return CST_KIND_STM;
	default:
		return 0;
	}
}

int cpu_identified(const struct cst_identify_args *id)
{
	return id->affinity & DEVAFF_VALID ?
		       running_cpu_of_affinity(id->affinity) :
		       -1;
}

static void print_cpu(struct scan *scan, const struct cst_identify_args *id)
{
	int cpu = cpu_identified(id);

	if (cpu >= 0)
		printf("cpu = %d\n", cpu);
	else
		printf("; By its place in the table, which may be wrong.\ncpu = %u\n",
		       scan->nr_trace_units);
	scan->nr_trace_units++;
}

static void print_found(struct scan *scan, const struct cst_identify_args *id)
{
	enum cst_kind kind = kind_identified(id);
	unsigned int port;

	if (!kind) {
		printf("\n; %#llx is not for trace: component ID %#x, DEVTYPE %#x, part %#x\n",
		       id->address, id->cidr, id->devtype, id->pidr & 0xfff);
		return;
	}
	scan->nr_found++;
	printf("\n[%s-%u]\nkind = %s\naddress = %#llx\n", kind_name(kind),
	       scan->counts[kind]++, kind_name(kind), id->address);
	if (kind_is(kind, ROLE_TRACE_UNIT))
		print_cpu(scan, id);
	if (kind == CST_KIND_FUNNEL)
		puts("ports = unknown");
	if (kind == CST_KIND_STM)
		puts("; stimulus = ADDRESS");
	for (port = 0; port < kind_of(kind)->nr_outputs; port++)
		printf("; out%.0u = NAME\n", port);
}

static void add_address(struct scan *scan, uint64_t address)
{
	vec_for_each(known, &scan->addresses)
		if (*known == address)
			return;
	*vec_push(&scan->addresses) = address;
}

static int visit(struct scan *scan, uint64_t address, bool first)
{
	uint32_t i, entries[CST_MAX_ROM_ENTRIES];
	struct cst_identify_args id = {
		.header.flags = scan->flags,
		.address = address,
		.entries = { (uintptr_t)entries, ARRAY_SIZE(entries),
			     sizeof(*entries) },
	};
	struct cst_error err = {};
	int ret;

	if (journal_has(&scan->journal, address)) {
		note("%#" PRIx64
		     " is skipped, since an earlier scan did not come back from it; to try again, take it out of %s",
		     address, scan->journal.path);
		printf("\n; %#" PRIx64 " took the board down, and was skipped\n",
		       address);
		return 0;
	}
	fflush(stdout);
	ret = journal_identify(&scan->journal, &id, &err);
	if (ret < 0)
		return -1;
	if (ret && (first || err.cause == CST_CAUSE_LINUX_DRIVER))
		return fail_driver(&err);
	if (ret)
		printf("\n; %#" PRIx64 " was not read: %s\n", address,
		       err.message);
	else if (!id.entries.count && id.cidr != CIDR_ROM_TABLE)
		print_found(scan, &id);
	for (i = 0; !ret && i < id.entries.count; i++)
		if (entries[i] & ENTRY_PRESENT)
			add_address(scan, address + (int32_t)(entries[i] &
							      ENTRY_OFFSET));
	return 0;
}

int scan_rom_table(uint64_t address, const char *journal, unsigned int flags)
{
	struct scan scan = { .flags = flags };
	int ret = journal_open(&scan.journal, journal);
	size_t i;

	if (ret > 0)
		ret = fail(
			"a scan needs a file that outlasts a crash, which --journal names");
	if (!ret)
		printf("; From the ROM table at %#" PRIx64
		       ". It has no links: take each \"out\" from\n"
		       "; the SoC's manual, add the static funnels and replicators, and run \"cst doctor\".\n"
		       "\n[board]\nversion = 1\n",
		       address);
	add_address(&scan, address);
	for (i = 0; !ret && i < scan.addresses.count; i++)
		ret = i == CST_MAX_COMPONENTS ?
			      fail("the tables list more than %d addresses",
				   CST_MAX_COMPONENTS) :
			      visit(&scan, scan.addresses.items[i], !i);
	if (!ret && !scan.nr_found)
		ret = fail("no trace component was found from %#" PRIx64
			   "; the SoC's manual has the address of its ROM table",
			   address);
	journal_close(&scan.journal);
	free(scan.addresses.items);
	return ret;
}
