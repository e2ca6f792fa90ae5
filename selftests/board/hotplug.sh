#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# CPUs that go offline before or during a capture, and come back.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

cat >power <<'END'
#!/bin/sh
for cpu in $2; do
	echo "$1" >"/sys/devices/system/cpu/cpu$cpu/online" || exit
done
END
chmod +x power

# CPU 4 is in the other cluster, whose funnel and FIFO are off with it.
check "no access to a unit that is off" boot --cpus 5 hikey960 <<'END'
cst topology apply
away() {
	record "$@" -- sh -c 'taskset 10 cases tiny; ./power 0 "1 4"; cases tiny
		./power 1 "1 4"; sleep 0.2; taskset 2 cases tiny; taskset 10 cases tiny'
}
away left --circular
late() {
	./power 0 '1 2 3 4'
	record "$@" -- sh -c './power 1 "1 4"; sleep 0.5
		taskset 2 cases tiny; taskset 10 cases tiny'
}
late joined
thorough || return 0

./power 1 '2 3'
away all-left --cpu all --circular
record moved -- sh -c 'taskset 12 cases serve &
	for cpu in 1 4 1 4; do sleep 0.1; ./power 0 $cpu; sleep 0.1; ./power 1 $cpu; done
	touch quit; wait; rm quit'
try last cst record -o last.cst --cpu 1,4 -- ./power 0 '4 1'
./power 1 4
late whole --cpu all --circular
late small --sink cluster0-etf
vboardctl set etm4.debugger=1
late claimed
vboardctl set etm4.debugger=0 cluster1-etf.stuck=TMCReady
late stuck
vboardctl set cluster1-etf.stuck=none
late again
END

# traced NAME CALLS LOSSES
traced()
{
	ended "$1" 0
	same "$(calls "$1" plain)" "$2"
	echo "$(losses "$1")." | has /dev/stdin "^$3\.$"
}

# as_logged NAME: each thread that called plain() has the branches of the log.
as_logged()
{
	local tid tids

	tids=$("$plain_cst" decode --branches "$1.cst" | awk '/ plain/ { print $1 }' | sort -u)
	[[ $tids ]]
	decoded "$1" >all
	for tid in $tids; do
		logged "$1" "$tid" >wanted
		[[ -s wanted ]]
		grep "^$tid " all | tail -n "$(wc -l <wanted)" | diff wanted -
	done
}

# exactly NAME CALLS
exactly()
{
	traced "$1" "$2" '(untraced ?)*'
	as_logged "$1"
}
check "a CPU and its cluster leave with their trace saved, and return" exactly left 4
check "a CPU is traced once it is back, as is its cluster" exactly joined 2

thorough || exit 0

check "when whole CPUs are traced, each way down and up is marked" \
	traced all-left 4 '(mappings )+untraced untraced untraced untraced'
check "a thread that hotplug drives from cluster to cluster loses no branch" as_logged moved
check "the last traced CPU stays online" ended last 1 'resource busy'

check "when whole CPUs are traced, the gap of each is marked" \
	traced whole 2 '(mappings )+untraced untraced'
check "one that has no way to the sink is a marked gap" traced small 1 '(untraced ?)+'
check "so is one that a debugger has" traced claimed 1 '(untraced ?)+'
check "or whose way is broken" traced stuck 1 '(untraced ?)+'
check "and it joins on the next try" traced again 2 '(untraced ?)*'

check "nor on Juno, where a kexec finds a session open" boot --cpus 3 --reboots 1 juno <<'END'
[ $VBOARD_BOOT = 0 ] || return 0
cst topology apply
record marked --markers -- sh -c './power 0 "1 2"; markers; ./power 1 "1 2"; taskset 4 markers'
while [ ! -e /tmp/enough ]; do ./power 0 '1 2'; ./power 1 '1 2'; done 2>/dev/null &
try restless sh -c 'for i in $(seq 8); do taskset 1 cst record -o /tmp/any.cst -- true || exit; done'
touch /tmp/enough
wait
try first cst record -o /tmp/first.cst --stop-when-full --cpu 1,2 -- ./power 0 1
cases serve >/dev/null &
command cst record -o /tmp/wired.cst --pid $! --trigger escaping &
until [ -s /tmp/wired.cst ]; do sleep 0.1; done
try wired ./power 0 1
try kexec kexec "$(sed -n 's/-.* : System RAM//p' /proc/iomem | tail -n 1)"
END

markers_stay()
{
	ended marked 0
	same "$("$plain_cst" decode marked.cst | awk '$2 == "marker"' | wc -l)" 6
	same "$(calls marked work)" 6
}
check "the STM stays on the route while a cluster leaves it" markers_stay
check "a recording begins while CPUs come and go" ended restless 0

needed()
{
	ended first 1 'resource busy'
	ended wired 1 'resource busy'
}
check "a CPU that a trigger depends on stays online" needed
check "but not through a kexec" test -e kexec.err -a ! -s kexec.err -a ! -e kexec.status
