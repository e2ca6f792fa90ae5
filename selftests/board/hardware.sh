#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Power, ownership and hardware that misbehaves.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# Any access to a component that is off is a violation, and fails the boot.
power_is_held()
{
	boot --dt "$1" --set gate-resets=1 hikey960 <<-'END'
		cst topology apply
		losses() {
			vboardctl get cluster1-etf.power-losses etr.power-losses | xargs
		}
		taskset -p 1 $$ >/dev/null
		losses >before
		for _ in $(seq 30); do
			taskset 10 true
			sleep 0.1
			losses >idle
			cmp -s before idle || break
		done
		vboardctl get etr.powered >etr.before
		taskset -p 10 $$ >/dev/null
		record cluster --sink cluster1-etf --cpu 4 --circular -- \
			sh -c 'vboardctl get cluster1-etf.power-losses >first
			taskset -p 1 $$; taskset -p 1 $PPID; sleep 0.5
			vboardctl get cluster1-etf.power-losses >second'
		record system -- sh -c 'cases tiny; sleep 0.5; vboardctl get etr.powered'
		vboardctl get etr.powered >etr.after
	END
	# The cluster does lose power when it may, so the check below can fail.
	[[ $(cat before) != "$(cat idle)" ]]
	ended cluster 0
	same "$(cat second)" "$(cat first)"
	"$cst" report cluster.cst >/dev/null
	same "$(calls system plain) $(tail -n 1 system.out)" "1 1"
	[[ $1 == none ]] || same "$(cat etr.before etr.after | xargs)" "0 0"
}
check "power is held to the last read, with nodes" power_is_held nodes
check "power is held to the last read, without nodes" power_is_held none

check "borrowing from Linux's drivers causes no violation" \
	boot --cpus 4 hikey960 <<'END'
coresight-modprobe
drivers() {
	for device in /sys/bus/amba/devices/ec*; do
		basename "$(readlink "$device/driver")"
	done
}
drivers >drivers.before
try bound cst record -o bound.cst -- cases tiny
drivers >drivers.refused
record borrowed --take-over -- cases tiny
drivers >drivers.after
try perf perf record -e cs_etm/@tmc_etr0/u -o perf.data -- cases tiny
try busy perf record -e cs_etm/@tmc_etr0/u -o busy.data -- \
	cst topology apply --take-over
# perf lets go of the hardware some time after it has ended.
for _ in 1 2 3 4; do
	cst topology apply --take-over
	cst topology clear
	perf record -e cs_etm/@tmc_etr0/u -o /tmp/perf.data -- true 2>/dev/null
done
echo on | tee /sys/bus/amba/devices/ec*/power/control >/dev/null
cst topology apply --take-over
drivers >drivers.taken
rmmod cst
drivers >drivers.unloaded
END

linux_driver_is_named()
{
	ended bound 1 "etm0: Linux's driver coresight-etm4x is bound"
	has bound.err '--take-over'
	[[ ! -e bound.cst && ! -s bound.out ]]
	cmp drivers.before drivers.refused
}
check "Linux's own driver is named, with the remedy" linux_driver_is_named

take_over_and_give_back()
{
	same "$(calls borrowed plain)" 1
	has drivers.before coresight-tmc
	same "$(sort -u drivers.taken)" cst
	cmp drivers.before drivers.after
	cmp drivers.before drivers.unloaded
	ended perf 0
	ended busy 1 'is tracing with it'
}
check "--take-over gives the hardware back, and spares a running perf" \
	take_over_and_give_back

waits="etm1.stuck=IDLE:0 etm1.stuck=IDLE:1 etm1.stuck=PMSTABLE etr.stuck=TMCReady
	etr.stuck=FlushMan etr.stuck=MemErr top-etf.stuck=TMCReady
	top-etf.stuck=FlushMan"

check "faults cause no violation" boot --cpus 2 hikey960 <<END
cst topology apply
command cst monitor --json >events 2>monitor.err &
until [ -s monitor.err ]; do sleep 0.1; done
fault() {
	vboardctl set "\$2"
	taskset 2 sh -c "cst record -o \$1.cst -- cases tiny" >"\$1.out" 2>"\$1.err"
	echo \$? >"\$1.status"
	vboardctl set "\$3"
	record "\$1.again" -- cases tiny
}
for component in etm1 cluster0-funnel top-etf etr; do
	fault \$component-debugger \$component.debugger=1 \$component.debugger=0
done
fault niden niden=0 niden=1
fault deaf top-funnel.ignore-writes=1 top-funnel.ignore-writes=0
for wait in $(xargs <<<"$waits"); do
	fault \$wait \$wait \${wait%=*}=none
done
fault port tpiu.stuck=FtStopped tpiu.stuck=none
vboardctl set etr.stale=1 top-etf.stale=1 top-funnel.stale=1 etm0.stale=1
record stale -- cases tiny

record counters --stop-when-full --buffer 2K -- sh -c 'cases long 100; sleep 0.3; cst monitor --counters'
echo 0 >/sys/devices/system/cpu/cpu1/online
try offline cst record -o offline.cst --cpu 1 -- true
record alone -- cases tiny

cst topology show --json >topology.before
sed '/^\[tpiu/,\$ s/0xec032000/0xec031000/; /^\[top-funnel/,/^\$/ s/0xec031000/0xec032000/' \
	/usr/share/cst/boards/hikey960.ini >swapped.ini
try swapped cst topology apply swapped.ini
cst topology show --json >topology.after
cst topology clear
vboardctl set etr.dead=1
try dead cst topology apply hikey960
vboardctl set etr.dead=0
kill %1
END

# refused NAME PATTERN: before the program ran, and the next try works.
refused()
{
	ended "$1" 1 "$2"
	[[ ! -s $1.out && ! -e $1.cst ]]
	same "$(calls "$1.again" plain)" 1
}
for component in etm1 cluster0-funnel top-etf etr; do
	check "a debugger's claim on $component is respected" \
		refused "$component-debugger" "$component: an external debugger"
done
check "firmware that forbids tracing is named" \
	refused niden 'etm0: firmware has non-invasive debug turned off'
check "a component that ignores writes is named" \
	refused deaf 'top-funnel: it ignores writes'

gives_up()
{
	local bit=${1#*=}

	ended "$1" 1 "${1%%.*}: .*${bit%:*}"
	same "$(calls "$1.again" plain)" 1
}
for wait in $waits; do
	check "$wait is named, and the next try works" gives_up "$wait"
done

check "a port beside the route that never says it has stopped is no obstacle" \
	test "$(cat port.status) $(calls port plain)" = "0 1"

check "what an earlier boot left running is recovered" \
	test "$(calls stale plain)" = 1

offline_cpu()
{
	ended offline 1 'etm1: CPU 1 is offline'
	same "$(calls alone plain)" 1
}
check "an offline CPU is left alone" offline_cpu

wrong_id()
{
	ended swapped 1 'top-funnel: described as kind funnel, .* kind tpiu'
	cmp topology.before topology.after
	ended dead 1 'etr: no CoreSight component answers at 0xec033000'
}
check "a wrong component ID is named, and the topology stays" wrong_id

events_arrive()
{
	has counters.out '^counters +session=[0-9]+ sink=etr state=stopped .* losses.full=1'
	jq -r 'select(.losses.full) | .event' events | sort -u | xargs >seen
	same "$(cat seen)" "loss stop trigger"
	has events '"event": "start".*"sink": "etr"'
	has events '"event": "topology", "components": 0'
}
check "cst monitor shows events and counters" events_arrive
