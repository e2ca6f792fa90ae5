# SPDX-License-Identifier: GPL-2.0-only
obj-m := cst.o

cst-core := bind component error field graph ioctl node power probe property quota tisci
cst-arm := coresight cti etb10 etm3 etm3-filter etm4 etm4-filter etm4-options \
	first-stamp funnel replicator stm tmc tmc-etf tmc-etr tpiu tsgen
cst-ti := buffer cpt1-plan cpt1-tracer cpt2 cpt2-aggregator cpt2-filter \
	cpt2-probe ddr etb gtc stm tbr
cst-ring := area ring
cst-topology := drivers inspect markers recover topology
cst-tasks := gate process \
	$(if $(CONFIG_PERF_EVENTS),follow mapping notice pinned pmu program recall switches)
cst-session := absence bus bus-setup clock cpu-setup events file filters grant hotplug poll \
	request route route-control route-split session setup shutdown slice stream text trigger \
	$(cst-tasks:%=tasks/%)

# $(call cst-add,FILES,FOLDERS): the files see the headers of these folders and no others, so a
# dependency that points the wrong way does not compile.
cst-add = $(foreach file,$(1),$(eval cst-y += kmod/$(file).o) \
	$(eval CFLAGS_kmod/$(file).o := $(2:%=-I$(src)/kmod/%)))

cst-y :=
$(call cst-add,$(cst-core:%=core/%))
$(call cst-add,$(cst-arm:%=arm/%) $(cst-ring:%=ring/%),core)
$(call cst-add,$(cst-ti:%=ti/%),core arm)
$(call cst-add,$(cst-topology:%=topology/%),core arm ti)
$(call cst-add,$(cst-session:%=session/%) main,core ring topology session session/tasks)

# An older kernel gets this one error, in place of hundreds.
ifneq ($(shell test $(VERSION)$(shell printf %03d $(PATCHLEVEL)) -lt 5010 && echo old),)
cst-y := kmod/core/too-old.o
endif

ccflags-y := -I$(src)/uapi
