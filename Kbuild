# SPDX-License-Identifier: GPL-2.0-only
obj-m := cst.o

cst-core := absence area bind bus bus-setup clock component cpu-setup error events \
	field filters gate grant graph hotplug inspect ioctl main markers node poll power \
	process probe drivers property quota recover request ring route route-control route-split \
	session session-file setup shutdown slice stream text topology trigger \
	$(if $(CONFIG_PERF_EVENTS),follow mapping notice pinned pmu program recall switches)
cst-arm := coresight cti etb10 etm3 etm3-filter etm4 etm4-filter etm4-options \
	first-stamp funnel replicator stm tmc tmc-etf tmc-etr tpiu tsgen
cst-ti := buffer cpt1-plan cpt1-tracer cpt2 cpt2-aggregator cpt2-filter \
	cpt2-probe ddr etb gtc stm tbr tisci

cst-y := $(cst-core:%=kmod/core/%.o) $(cst-arm:%=kmod/arm/%.o) \
	$(cst-ti:%=kmod/ti/%.o)

# An older kernel gets this one error, in place of hundreds.
ifneq ($(shell test $(VERSION)$(shell printf %03d $(PATCHLEVEL)) -lt 5010 && echo old),)
cst-y := kmod/core/too-old.o
endif

ccflags-y := -I$(src)/uapi -I$(src)/kmod -I$(src)/kmod/core -I$(src)/kmod/arm -I$(src)/kmod/ti
