// SPDX-License-Identifier: GPL-2.0-or-later
/* Turn what QEMU's CPUs do into the board's events. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "internals.h"

#include "cpu-hooks.h"
#include "lock.h"
#include "system-registers.h"

/* The original format of PSCI's power_state argument. */
#define POWER_STATE_POWER_DOWN BIT(16)
#define SYSCALL_REGISTER       8
#define SYSCALL_REGISTER_32    7

/* An exception or its return, between QEMU's two hooks. */
static __thread struct vboard_event crossing, returning;

static enum vboard_isa isa(CPUARMState *env, bool thumb)
{
	if (is_a64(env))
		return VBOARD_A64;
	return thumb ? VBOARD_T32 : VBOARD_A32;
}

static struct vboard_event event_here(CPUARMState *env)
{
	return (struct vboard_event){
		.from_el = arm_current_el(env),
		.to_el = arm_current_el(env),
		.bytes = 4,
		.context_id = env->cp15.contextidr_el[1],
		.context_id_el2 = env->cp15.contextidr_el[2],
		.thread = vboard_thread(env),
		.trfcr = vboard_trace_filter(env),
	};
}

void HELPER(vboard_branch)(CPUARMState *env, uint64_t from, uint64_t to,
			   uint32_t kind)
{
	static const enum vboard_event_type types[] = {
		[VBOARD_NOT_TAKEN] = VBOARD_EVENT_NOT_TAKEN,
		[VBOARD_DIRECT] = VBOARD_EVENT_DIRECT,
		[VBOARD_INDIRECT] = VBOARD_EVENT_INDIRECT,
		[VBOARD_ISB] = VBOARD_EVENT_ISB,
	};
	struct vboard_event event;

	if (!qatomic_read(&env->vboard_watched))
		return;
	event = event_here(env);
	event.from = from;
	event.from_isa = isa(env, kind & VBOARD_FROM_THUMB);
	event.bytes = kind & VBOARD_NARROW ? 2 : 4;
	if ((kind & VBOARD_KIND) == VBOARD_RETURNING) {
		returning = event;
		return;
	}
	event.type = types[kind & VBOARD_KIND];
	event.sp = is_a64(env) ? env->xregs[31] : env->regs[13];
	event.links = kind & VBOARD_LINKS;
	event.to = is_a64(env) ? to : to & ~1;
	event.to_isa = isa(env, to & 1);
	vboard_lock();
	vboard_cpu_event(env_cpu(env)->cpu_index, &event);
	vboard_unlock();
}

static enum vboard_exception synchronous_exception(uint32_t syndrome)
{
	switch (syn_get_ec(syndrome)) {
	case EC_AA32_SVC:
	case EC_AA64_SVC:
		return VBOARD_SVC;
	case EC_INSNABORT ... EC_INSNABORT_SAME_EL:
		return VBOARD_INSTRUCTION_FAULT;
	case EC_DATAABORT ... EC_DATAABORT_SAME_EL:
		return VBOARD_DATA_FAULT;
	case EC_PCALIGNMENT:
	case EC_SPALIGNMENT:
		return VBOARD_ALIGNMENT;
	case EC_BREAKPOINT ... EC_SOFTWARESTEP_SAME_EL:
	case EC_AA64_BKPT:
		return VBOARD_INSTRUCTION_DEBUG;
	case EC_WATCHPOINT ... EC_WATCHPOINT_SAME_EL:
		return VBOARD_DATA_DEBUG;
	case EC_SERROR:
		return VBOARD_SERROR;
	default:
		return VBOARD_TRAP;
	}
}

static void before_crossing(ARMCPU *cpu, void *opaque)
{
	CPUARMState *env = &cpu->env;
	int index = CPU(cpu)->exception_index;

	crossing = event_here(env);
	crossing.from = is_a64(env) ? env->pc : env->regs[15];
	crossing.type = index < 0 ? VBOARD_EVENT_RETURN : VBOARD_EVENT_EXCEPTION;
	crossing.from_isa = isa(env, env->thumb);
	if (index < 0 && !is_a64(env)) {
		crossing.from = returning.from;
		crossing.bytes = returning.bytes;
	}
	crossing.syscall = is_a64(env) ? env->xregs[SYSCALL_REGISTER] :
					 env->regs[SYSCALL_REGISTER_32];
	if (index == EXCP_IRQ)
		crossing.exception = VBOARD_IRQ;
	else if (index == EXCP_FIQ)
		crossing.exception = VBOARD_FIQ;
	else
		crossing.exception =
			synchronous_exception(env->exception.syndrome);
}

static void after_crossing(ARMCPU *cpu, void *opaque)
{
	CPUARMState *env = &cpu->env;

	if (!env->vboard_watched)
		return;
	crossing.to_isa = isa(env, env->thumb);
	crossing.to = is_a64(env) ? env->pc : env->regs[15];
	crossing.to_el = arm_current_el(env);
	vboard_cpu_event(CPU(cpu)->cpu_index, &crossing);
}

void vboard_cpu_attach(ARMCPU *cpu)
{
	arm_register_pre_el_change_hook(cpu, before_crossing, NULL);
	arm_register_el_change_hook(cpu, after_crossing, NULL);
}

/* Wake as firmware would have it: at the entry point, with the MMU off. */
static void power_down(ARMCPU *cpu, uint64_t entry, uint64_t argument)
{
	CPUARMState *env = &cpu->env;

	memset(env->xregs, 0, sizeof(env->xregs));
	env->xregs[0] = argument;
	env->pc = entry;
	vboard_registers_lose_power(cpu);
	env->daif = PSTATE_DAIF;
	env->cp15.sctlr_el[1] = cpu->reset_sctlr;
	env->cp15.sctlr_el[2] = 0;
	env->cp15.hcr_el2 = 0;
	arm_rebuild_hflags(env);
	tlb_flush(CPU(cpu));
	helper_wfi(env, 0);
}

/* Returns true if the call needs nothing more from QEMU. */
bool vboard_psci_call(ARMCPU *cpu, const uint64_t *param)
{
	unsigned int index = CPU(cpu)->cpu_index;

	if (param[0] == QEMU_PSCI_0_2_FN_CPU_OFF) {
		vboard_cpu_off(index);
		vboard_registers_lose_power(cpu);
	}
	if (param[0] != QEMU_PSCI_0_2_FN64_CPU_SUSPEND ||
	    !(param[1] & POWER_STATE_POWER_DOWN))
		return false;

	if (vboard_cpu_suspend(index)) {
		power_down(cpu, param[2], param[3]);
	} else {
		cpu->env.xregs[0] = QEMU_PSCI_RET_SUCCESS;
		helper_wfi(&cpu->env, 0);
	}
	return true;
}
