// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * System registers that QEMU lacks (TRFCR_EL1, an ETM's), and taps on those that
 * show which thread Linux runs. Encodings: Linux's sysreg and coresight-etm4x.h.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"

#include "system-registers.h"

#define TRFCR_BITS    0x63
#define TRFCR_ALLOWED 0x03
/* Of a 32-bit Linux. Below it, TPIDRURO is a program's TLS. */
#define KERNEL_BASE	  0xc0000000
#define TASK_STRUCT_WORDS 1024

static struct {
	uint64_t task;
	uint32_t trfcr, thread;
} states[VBOARD_MAX_CPUS], known;

static bool has_trfcr, has_tap;
/* Whether IDs come from the current task, as the kernel writes none to CONTEXTIDR. */
static bool reads_tasks;
static uint32_t pid_offset;
static uint64_t scheduler;
static CPWriteFn *context_id_write;

#define STATE(env) (&states[env_cpu(env)->cpu_index])

uint32_t vboard_trace_filter(CPUARMState *env)
{
	return has_trfcr ? STATE(env)->trfcr : TRFCR_ALLOWED;
}

/* A kernel with PID_IN_CONTEXTIDR needs no tap. */
uint32_t vboard_thread(CPUARMState *env)
{
	int kernel_el = arm_feature(env, ARM_FEATURE_EL2) ? 2 : 1;

	return has_tap ? STATE(env)->thread : env->cp15.contextidr_el[kernel_el];
}

void vboard_registers_lose_power(ARMCPU *cpu)
{
	STATE(&cpu->env)->trfcr = 0;
}

/* The next kernel is the same one, at another address. */
void vboard_registers_reset(void)
{
	memset(states, 0, sizeof(states));
	scheduler = 0;
}

static uint64_t trfcr_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	return STATE(env)->trfcr;
}

static void trfcr_write(CPUARMState *env, const ARMCPRegInfo *info,
			uint64_t value)
{
	STATE(env)->trfcr = value & TRFCR_BITS;
}

static uint32_t etm_offset(const ARMCPRegInfo *info)
{
	return (info->crn << 7 | info->opc2 << 4 | info->crm) * 4;
}

static struct vboard_initiator initiator(CPUARMState *env)
{
	return (struct vboard_initiator){ env_cpu(env)->cpu_index,
					  vboard_thread(env) };
}

static uint64_t etm_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	return vboard_etm_read(initiator(env), etm_offset(info));
}

static void etm_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	vboard_etm_write(initiator(env), etm_offset(info), value);
}

static void add_etm(ARMCPU *cpu)
{
	ARMCPRegInfo info = {
		.name = "TRC",
		.state = ARM_CP_STATE_AA64,
		.opc0 = 2,
		.opc1 = 1,
		.crm = CP_ANY,
		.opc2 = CP_ANY,
		.access = PL1_RW,
		.type = ARM_CP_NO_RAW | ARM_CP_IO,
		.readfn = etm_read,
		.writefn = etm_write,
	};

	cpu->isar.id_aa64dfr0 =
		FIELD_DP64(cpu->isar.id_aa64dfr0, ID_AA64DFR0, TRACEVER, 1);
	for (info.crn = 0; info.crn < 8; info.crn++)
		define_one_arm_cp_reg(cpu, &info);
}

static void add_trfcr(ARMCPU *cpu)
{
	static const ARMCPRegInfo info = {
		.name = "TRFCR_EL1",
		.state = ARM_CP_STATE_AA64,
		.opc0 = 3,
		.opc1 = 0,
		.crn = 1,
		.crm = 2,
		.opc2 = 1,
		.access = PL1_RW,
		.type = ARM_CP_NO_RAW,
		.readfn = trfcr_read,
		.writefn = trfcr_write,
	};

	cpu->isar.id_aa64dfr0 =
		FIELD_DP64(cpu->isar.id_aa64dfr0, ID_AA64DFR0, TRACEFILT, 1);
	define_one_arm_cp_reg(cpu, &info);
	has_trfcr = true;
}

void vboard_registers_add(ARMCPU *cpu, const struct vboard_machine *machine)
{
	if (machine->trfcr)
		add_trfcr(cpu);
	if (machine->etm_system_registers)
		add_etm(cpu);
}

static uint32_t task_word(CPUARMState *env, uint32_t offset)
{
	uint32_t word = 0;

	cpu_memory_rw_debug(env_cpu(env), STATE(env)->task + offset, &word,
			    sizeof(word), false);
	return le32_to_cpu(word);
}

/* The kernel's memory cannot be read until the CPU is in the kernel again. */
void vboard_host_learn_threads(uint32_t caller)
{
	CPUARMState *env = current_cpu->env_ptr;

	if (vboard_thread(env) == caller)
		return;
	known.task = STATE(env)->task;
	known.thread = caller;
	has_tap = true;
	qatomic_store_release(&reads_tasks, true);
}

/*
 * A process's thread ID and its group's are equal, and stand side by side. Three
 * in a row are its priorities, which thread 120 would otherwise be taken for.
 */
static void find_pid(CPUARMState *env)
{
	unsigned int run = 0;

	for (uint32_t i = 0; !pid_offset && i < TASK_STRUCT_WORDS; i++) {
		bool equal = task_word(env, 4 * i) == known.thread;

		if (!equal && run == 2)
			qatomic_set(&pid_offset, 4 * (i - run));
		run = equal ? run + 1 : 0;
	}
}

static void read_thread(CPUARMState *env)
{
	if (!qatomic_load_acquire(&reads_tasks))
		return;
	if (STATE(env)->task == known.task)
		find_pid(env);
	if (qatomic_read(&pid_offset))
		STATE(env)->thread = task_word(env, pid_offset);
}

/* A 32-bit kernel keeps its current task here. */
static void tpidruro_write(CPUARMState *env, const ARMCPRegInfo *info,
			   uint64_t value)
{
	raw_write(env, info, value);
	if (value < KERNEL_BASE)
		return;
	STATE(env)->task = value;
	read_thread(env);
}

/*
 * A 64-bit kernel keeps its current task here, and puts the program's stack back
 * before it returns. The ID is read then too, because an exec can change it.
 */
static void sp_el0_write(CPUARMState *env, const ARMCPRegInfo *info,
			 uint64_t value)
{
	raw_write(env, info, value);
	if ((int64_t)value < 0)
		STATE(env)->task = value;
	read_thread(env);
}

/* The first code to write an ID is the scheduler. Other writes take effect. */
static void hide_context_id(CPUARMState *env, const ARMCPRegInfo *info,
			    uint64_t value)
{
	if (value && !scheduler)
		scheduler = env->pc;
	if (!reads_tasks &&
	    env->pc - scheduler + TARGET_PAGE_SIZE < 2 * TARGET_PAGE_SIZE)
		STATE(env)->thread = value;
	else
		context_id_write(env, info, value);
}

static ARMCPRegInfo *find(ARMCPU *cpu, uint32_t key)
{
	return (ARMCPRegInfo *)get_arm_cp_reginfo(cpu->cp_regs, key);
}

void vboard_registers_tap(ARMCPU *cpu, const struct vboard_machine *machine)
{
	ARMCPRegInfo *info;

	if (!arm_feature(&cpu->env, ARM_FEATURE_AARCH64)) {
		find(cpu, ENCODE_CP_REG(15, 0, 1, 13, 0, 0, 3))->writefn =
			tpidruro_write;
		has_tap = true;
		return;
	}
	info = find(cpu,
		    ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 4, 1, 3, 0, 0));
	info->writefn = sp_el0_write;
	if (machine->hide_context_ids) {
		info = find(cpu, ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 13,
						    0, 3, 0, 1));
		context_id_write = info->writefn;
		info->writefn = hide_context_id;
		has_tap = true;
	}
}
