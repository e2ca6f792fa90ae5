#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A user who is not root takes the steps of security.rst, one by one. At each, the doctor
# agrees with the recorder, and a refusal comes before the program runs.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

check "no user causes a violation" boot --no-coverage --cpus 2 hikey960 <<'END'
as_user() {
	/sysroot/usr/bin/setpriv --reuid 1000 --regid 1000 $groups $ambient "$@"
}
attempt() {
	try "$1" as_user $program record -o "/tmp/$1.cst" -- cases tiny
	try "$1-doctor" as_user $program doctor
	[ ! -e "/tmp/$1.cst" ] || cp "/tmp/$1.cst" .
}
chgrp 77 /dev/cst
chmod 660 /dev/cst
cp /usr/bin/cst /tmp/cst
program=/tmp/cst groups=--clear-groups ambient=

attempt outsider
groups='--groups 77'
attempt powerless
/sysroot/usr/sbin/setcap cap_perfmon+ep /tmp/cst
attempt unprepared
cst topology apply
attempt capable
try function as_user $program record -o /tmp/function.cst --function plain -- cases tiny
try paranoid as_user $program record -o /tmp/paranoid.cst --cpu all -- cases tiny
sysctl -q kernel.perf_event_paranoid=2
try cpus as_user $program record -o /tmp/cpus.cst --cpu all --user -- cases tiny
try kernel as_user $program record -o /tmp/kernel.cst --kernel -- cases tiny
try greedy as_user $program record -o /tmp/greedy.cst --buffer 200M -- cases tiny
try foreign as_user $program record -o /tmp/foreign.cst --pid $$ --duration 10ms
cp /tmp/function.cst /tmp/cpus.cst .

program=/usr/bin/cst ambient='--inh-caps +perfmon --ambient-caps +perfmon'
attempt ambient
thorough || return 0

program=/tmp/cst ambient=
# The limit leaves room for the buffer alone.
pinched() {
	ulimit -l 256
	as_user $program record -o /tmp/$1.cst --cpu all --user --circular --buffer 128K -- cases tiny
}
sysctl -q kernel.perf_event_mlock_kb=0
(try pinched pinched pinched)
sysctl -q kernel.perf_event_mlock_kb=516
(try eased pinched eased)
(ulimit -l 262144 && try unlimited as_user $program record -o /tmp/unlimited.cst --buffer 200M -- cases tiny)
/sysroot/usr/sbin/setcap cap_perfmon,cap_syslog,cap_sys_ptrace,cap_dac_read_search,cap_ipc_lock+ep /tmp/cst
try locker as_user $program record -o /tmp/locker.cst --buffer 200M -- cases tiny
try symbols as_user $program record -o /tmp/symbols.cst --user --kernel --function plain -- cases tiny
cases random 1000000000 &
try stranger as_user $program record -o /tmp/stranger.cst --pid $! --duration 10ms
kill $!
cp /tmp/*.cst .
END

# refused NAME PATTERN
refused()
{
	ended "$1" 1 "$2"
	[[ ! -s $1.out && ! -e $1.cst ]]
}

# both_refuse NAME PATTERN
both_refuse()
{
	refused "$@"
	ended "$1-doctor" 1
	has "$1-doctor.out" "$2"
}
check "outside the group, it is named" both_refuse outsider 'usermod -aG cst'
check "without a topology, root's step is named" both_refuse unprepared 'root runs "cst topology apply"'
check "without CAP_PERFMON, it is named" both_refuse powerless 'setcap cap_perfmon'
check "whole CPUs need Linux's own perf_event_paranoid, which is named" \
	refused paranoid 'sysctl kernel.perf_event_paranoid=2'

records()
{
	ended "$1" 0
	same "$(calls "$1" plain) $(losses "$1")" "1 "
}

both_work()
{
	records "$1"
	ended "$1-doctor" 0
}
check "after those steps, recording works" both_work capable
check "so it does with an ambient capability" both_work ambient
check "and for one function" records function
check "and by CPU" records cpus
check "the kernel's symbols need CAP_SYSLOG" refused kernel CAP_SYSLOG
check "a large buffer needs a higher limit" refused greedy 'ulimit -l'
check "another user's process needs CAP_SYS_PTRACE" refused foreign CAP_SYS_PTRACE
thorough || exit 0

check "perf's rings need perf_event_mlock_kb" refused pinched 'raise kernel.perf_event_mlock_kb'
for name in eased unlimited locker symbols; do
	check "with what was named, recording works: $name" records $name
done

sees_the_stranger()
{
	ended stranger 0
	(($(figure '[.streams[].instructions] | add' decode --summary stranger.cst) > 1000))
}
check "and so does --pid" sees_the_stranger
