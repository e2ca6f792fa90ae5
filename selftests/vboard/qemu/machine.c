// SPDX-License-Identifier: GPL-2.0-or-later
/* The QEMU machine: CPUs, RAM and the few stock devices that a board lists. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/address-spaces.h"
#include "exec/cpu_ldst.h"
#include "hw/arm/boot.h"
#include "hw/boards.h"
#include "hw/char/pl011.h"
#include "hw/intc/arm_gic.h"
#include "hw/irq.h"
#include "hw/loader.h"
#include "qapi/error.h"
#include "qemu/guest-random.h"
#include "sysemu/device_tree.h"
#include "sysemu/reset.h"
#include "sysemu/runstate.h"
#include "sysemu/sysemu.h"
#include "sysemu/tcg.h"

#include <libfdt.h>

#include "bus-hooks.h"
#include "cpu-hooks.h"
#include "system-registers.h"

#define SPIS 96

static const int timer_irqs[] = {
	[GTIMER_PHYS] = 30, [GTIMER_VIRT] = 27,	   [GTIMER_HYP] = 26,
	[GTIMER_SEC] = 29,  [GTIMER_HYPVIRT] = 28,
};

static const struct vboard_machine *description;
static ARMCPU *cores[VBOARD_MAX_CPUS];
static DeviceState *interrupt_controller;
static bool watched_at_start[VBOARD_MAX_CPUS];

static struct vboard_initiator initiator(void)
{
	return (struct vboard_initiator){
		.cpu = current_cpu->cpu_index,
		.thread = vboard_thread(&ARM_CPU(current_cpu)->env),
	};
}

static uint64_t region_read(void *region, hwaddr offset, unsigned int bytes)
{
	return vboard_read(region, initiator(), offset, bytes);
}

static void region_write(void *region, hwaddr offset, uint64_t value,
			 unsigned int bytes)
{
	vboard_write(region, initiator(), offset, bytes, value);
}

/* The bus splits a 64-bit access in two, as a bridge to APB does. */
static const MemoryRegionOps region_ops = {
	.read = region_read,
	.write = region_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8 },
	.impl = { .min_access_size = 1, .max_access_size = 4 },
};

static const MemoryRegionOps wide_region_ops = {
	.read = region_read,
	.write = region_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8 },
	.impl = { .min_access_size = 1, .max_access_size = 8 },
};

void vboard_host_map(struct vboard_region *region, const char *name,
		     uint64_t address, uint32_t bytes)
{
	MemoryRegion *memory = g_new(MemoryRegion, 1);

	memory_region_init_io(memory, NULL,
			      vboard_is_wide(region) ? &wide_region_ops :
						       &region_ops,
			      region, name, bytes);
	memory_region_add_subregion_overlap(get_system_memory(), address,
					    memory, clz32(bytes));
}

void vboard_host_interrupt(unsigned int spi, bool level)
{
	qemu_set_irq(qdev_get_gpio_in(interrupt_controller, spi), level);
}

void vboard_host_watch(unsigned int cpu, bool watched)
{
	if (cores[cpu])
		qatomic_set(&cores[cpu]->env.vboard_watched, watched);
	else
		watched_at_start[cpu] = watched;
}

void *vboard_host_ram(uint64_t *bytes)
{
	*bytes = current_machine->ram_size;
	return memory_region_get_ram_ptr(current_machine->ram);
}

void vboard_host_write_ram(uint64_t offset, const void *data, size_t bytes)
{
	cpu_physical_memory_write(description->ram_address + offset, data,
				  bytes);
}

/* The bytes lie in one page. A debugger's read would walk the tables each time. */
void vboard_host_read_code(uint64_t address, void *data, size_t bytes)
{
	CPUARMState *env = current_cpu->env_ptr;
	void *host = tlb_vaddr_to_host(env, address, MMU_DATA_LOAD,
				       cpu_mmu_index(env, false));

	if (host)
		memcpy(data, host, bytes);
	else if (cpu_memory_rw_debug(current_cpu, address, data, bytes, false))
		memset(data, 0, bytes);
}

void vboard_host_freeze(void)
{
	vm_stop(RUN_STATE_PAUSED);
}

/* QEMU would let the other CPUs run until its main loop came round. */
void vboard_host_reset(void)
{
	qemu_system_reset_request(SHUTDOWN_CAUSE_GUEST_RESET);
	for (unsigned int i = 0; i < current_machine->smp.cpus; i++) {
		CPU(cores[i])->stop = true;
		if (qemu_tcg_mttcg_enabled())
			qemu_cpu_kick(CPU(cores[i]));
	}
}

/* QEMU stands in for the firmware at EL3. If there is an EL2, Linux gets it. */
static void create_cpu(unsigned int index)
{
	g_autofree char *type = g_strconcat(description->cpu_models[index],
					    ARM_CPU_TYPE_SUFFIX, NULL);
	Object *cpu = object_new(type);

	object_property_set_int(cpu, "mp-affinity", description->mpidr[index],
				&error_fatal);
	object_property_set_bool(cpu, "has_el3", false, &error_fatal);
	object_property_set_bool(cpu, "has_el2", description->el2, &error_fatal);
	if (description->counter_hz)
		object_property_set_uint(cpu, "cntfrq", description->counter_hz,
					 &error_fatal);
	vboard_registers_add(ARM_CPU(cpu), description);
	qdev_realize(DEVICE(cpu), NULL, &error_fatal);
	vboard_registers_tap(ARM_CPU(cpu), description);
	vboard_bus_tap_caches(ARM_CPU(cpu));
	cores[index] = ARM_CPU(cpu);
	vboard_host_watch(index, watched_at_start[index]);
	vboard_cpu_attach(cores[index]);
}

static void connect_cpu(DeviceState *gic, unsigned int index)
{
	DeviceState *cpu = DEVICE(cores[index]);
	int private = SPIS + index * GIC_INTERNAL;

	for (int i = 0; i < ARRAY_SIZE(timer_irqs); i++)
		qdev_connect_gpio_out(cpu, i,
				      qdev_get_gpio_in(gic,
						       private + timer_irqs[i]));
	sysbus_connect_irq(SYS_BUS_DEVICE(gic), index,
			   qdev_get_gpio_in(cpu, ARM_CPU_IRQ));
}

static DeviceState *create_gic(unsigned int cpu_count)
{
	DeviceState *gic = qdev_new(TYPE_ARM_GIC);

	qdev_prop_set_uint32(gic, "revision", 2);
	qdev_prop_set_uint32(gic, "num-cpu", cpu_count);
	qdev_prop_set_uint32(gic, "num-irq", SPIS + GIC_INTERNAL);
	sysbus_realize_and_unref(SYS_BUS_DEVICE(gic), &error_fatal);
	sysbus_mmio_map(SYS_BUS_DEVICE(gic), 0, description->gic_distributor);
	sysbus_mmio_map(SYS_BUS_DEVICE(gic), 1, description->gic_cpu_interface);
	for (unsigned int i = 0; i < cpu_count; i++)
		connect_cpu(gic, i);
	return gic;
}

static void gate_changed(void *opaque, int line, int level)
{
	vboard_gate(line, level);
}

static DeviceState *create_device(DeviceState *gic, const char *type,
				  const struct vboard_device *device)
{
	return sysbus_create_simple(type, device->address,
				    qdev_get_gpio_in(gic, device->spi));
}

static void create_devices(DeviceState *gic)
{
	/* Its lines are pulled up, so a gate is open until a driver takes it. */
	DeviceState *gates = create_device(gic, "pl061", &description->gates);

	for (int i = 0; i < VBOARD_GATES; i++)
		qdev_connect_gpio_out(gates, i,
				      qemu_allocate_irq(gate_changed, NULL, i));
	for (int i = 0; i < VBOARD_VIRTIOS; i++)
		create_device(gic, "virtio-mmio", &description->virtio[i]);
	pl011_create(description->uart.address,
		     qdev_get_gpio_in(gic, description->uart.spi), serial_hd(0));
}

static void *get_dtb(const struct arm_boot_info *info, int *bytes)
{
	void *fdt = description->guest_dtb;
	uint64_t seeds[5];

	qemu_guest_getrandom_nofail(seeds, sizeof(seeds));
	qemu_fdt_setprop_u64(fdt, "/chosen", "kaslr-seed", seeds[0]);
	qemu_fdt_setprop(fdt, "/chosen", "rng-seed", seeds + 1,
			 sizeof(seeds) - sizeof(*seeds));
	*bytes = fdt_totalsize(fdt);
	return fdt;
}

/* As firmware would, give each boot's kernel another address. */
static void reseed_kaslr(const struct arm_boot_info *boot)
{
	void *fdt = rom_ptr_for_as(&address_space_memory, boot->dtb_start,
				   sizeof(struct fdt_header));
	uint64_t seed;

	qemu_guest_getrandom_nofail(&seed, sizeof(seed));
	fdt_setprop_inplace_u64(fdt, fdt_path_offset(fdt, "/chosen"),
				"kaslr-seed", seed);
}

/* QEMU calls this at power-on too. */
static void reset(void *boot)
{
	static bool has_run;

	if (has_run) {
		vboard_reset();
		vboard_registers_reset();
		reseed_kaslr(boot);
	}
	has_run = true;
}

static void vboard_machine_init(MachineState *machine)
{
	static struct arm_boot_info boot = {
		.get_dtb = get_dtb,
		.psci_conduit = QEMU_PSCI_CONDUIT_SMC,
	};

	description = vboard_init(machine->smp.cpus);
	vboard_bus_attach(description->ram_address, machine->ram_size);
	memory_region_add_subregion(get_system_memory(),
				    description->ram_address, machine->ram);
	for (unsigned int i = 0; i < machine->smp.cpus; i++)
		create_cpu(i);
	interrupt_controller = create_gic(machine->smp.cpus);
	create_devices(interrupt_controller);

	boot.ram_size = machine->ram_size;
	boot.loader_start = description->ram_address;
	arm_load_kernel(cores[0], machine, &boot);
	qemu_register_reset(reset, &boot);
}

static void vboard_class_init(MachineClass *class)
{
	class->desc = "cst's virtual board";
	class->init = vboard_machine_init;
	class->max_cpus = VBOARD_MAX_CPUS;
	class->default_ram_id = "ram";
	class->minimum_page_bits = 12;
}

DEFINE_MACHINE("vboard", vboard_class_init)
