#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The code in a capture is what ran, though files are replaced and code is patched.
# Tier: check
# shellcheck source=selftests/board/subjects-lib.sh
. "$(dirname "$0")/subjects-lib.sh"

build_calls
twins job- ''
twins static- '' -static
subject hook hook -O1
subject endings endings
subject twin anonymous -DNAME=one -DDETOUR=0 -Wl,--build-id=none

check "recordings cause no violation" boot --cpus 2 hikey960 <<'END'
take() { name=$1; shift; try $name cst record -o $name.cst "$@"; }
mkdir -p /tmp/jail/tmp
cp job-* /tmp
cp static-one /tmp/jail/tmp/job
cp static-two /tmp/job
loop='for i in 1 2 3 4 5; do for job in one two; do cp /tmp/job-$job $0; $0; done; done; rm $0'
take overwritten -- sh -c "$loop" /tmp/a.out
take shared -- sh -c "$loop" ./a.out
take jailed -- sh -c 'chroot /tmp/jail /tmp/job; chroot /tmp/jail /tmp/job'
take unheld --cpu all -- sh -c "$loop" /tmp/a.out
take swapped -- ./calls plugins 5 0
take rested -- ./calls plugins 5 5000
for how in once late fork toggle undo; do
	take $how -- ./hook $how
done
take filtered --function replacement -- ./hook once
take anonymous -- ./anonymous
END

check "a program that is overwritten between runs" has_counts overwritten "5 5" one two
check "the same on a shared file system" has_counts shared "5 5" one two
check "a program in a chroot, with another at its path outside" has_counts jailed "2 0" one two

# Nobody waits for the recorder there, so some runs are unknown; but none is wrong.
unheld_is_honest()
{
	local one two steps

	ended unheld 0
	one=$(calls unheld one) two=$(calls unheld two)
	steps=$(figure '[.functions[] | select(.name == "step") | .calls] | add // 0' report unheld.cst)
	((${one:-0} <= 5 && ${two:-0} <= 5 && steps == 100 * (${one:-0} + ${two:-0})))
	((steps == 1000)) || exits 1 'strict allows no loss' "$cst" report --strict unheld.cst
}
check "on whole CPUs, no run is decoded with another's file" unheld_is_honest

swaps_are_told_apart()
{
	same "$(sort -u "$1.out" | wc -l)" 1
	has_counts "$1" "5 5 1000" one two step
}
check "two libraries that take turns at one address" swaps_are_told_apart swapped

# exported NAME FORMAT "CALLS..." FUNCTION...
exported()
{
	rm -rf copy.cst*
	"$cst" export "$1.cst" --format "$2" -o copy.cst
	# shellcheck disable=SC2016 # The variables are jq's.
	same "$("$plain_cst" report --json copy.cst | jq -r '. as $all | [$ARGS.positional[] as $name |
		[$all.functions[] | select(.name == $name) | .calls] | add // 0] | join(" ")' --args "${@:4}")" "$3"
}
check "the same as a perf.data" exported rested perf "5 5 1000" one two step

# A snapshot has no symbols.
snapshot_has_the_same_branches()
{
	"$cst" export "$1.cst" --format snapshot -o "$1.snapshot"
	diff <("$plain_cst" decode --branches "$1.cst" | awk '/^[0-9]/ { print $2 }' | sort | uniq -c |
		awk '$1 >= 400') <("$plain_cst" decode --branches "$1.snapshot" |
			awk '/^[0-9]/ { print $2 }' | sort | uniq -c | awk '$1 >= 400')
}
check "and as a snapshot" snapshot_has_the_same_branches rested

check "code that is patched while it is writable" has_counts once "1000 10" replacement helper
check "and was run before the patch" has_counts late "1000 15" replacement helper
check "in a child" has_counts fork "1000 10" replacement helper
check "code that is patched while it is not executable" has_counts toggle "1000 10" replacement helper
check "that, as a perf.data" exported toggle perf "1000 10" replacement helper
check "--function sees a patch's jump" has_counts filtered 1000 replacement
check "a format without times leaves out what changed within a slice" \
	exported once perf "0 10" replacement helper

undone_patch_is_unknown()
{
	ended undo 0
	same "$(calls undo replacement)/$(calls undo helper)" /17
	exits 1 'strict allows no loss, and execution reached code with no image' \
		"$cst" report --strict undo.cst
}
check "what lay there between two patches is unknown, which fails --strict" undone_patch_is_unknown

rebuilt_file_is_refused()
{
	"$cst" export anonymous.cst --format lcov --binary anonymous -o before.info
	has before.info '^FNDA:100,step'
	# The same code, from lines that have moved.
	subject twin anonymous -DNAME=one -DDETOUR=0 -Wl,--build-id=none -fdebug-prefix-map="$top"=/moved
	exits 1 'is not the file that ran' "$cst" export anonymous.cst --format lcov --binary anonymous -o after.info
	[[ ! -e after.info ]]
}
check "a file without a build ID that has been rebuilt gives no lines" rebuilt_file_is_refused

thorough || exit 0

# Prints each instruction of the kernel that was seen in more than one form, with its forms in order.
changing_instructions()
{
	"$plain_cst" decode --instructions --json key.cst | jq -r 'select(.type == "instruction") |
		select(.text | test("^(nop|b )")) | "\(.address) \(.text | split(" ")[0])"' |
		awk '$2 != last[$1] { forms[$1] = forms[$1] " " $2; last[$1] = $2 }
			END { for (address in forms) if (forms[address] ~ /. ./) print forms[address] }' | sort -u
}

static_key_is_followed()
{
	boot --timeout 100 --cpus 2 --set log-kernel=1 hikey960 <<-'END'
		record key --kernel --user --circular -- ./endings key
	END
	ended key 0
	changing_instructions | has /dev/stdin '^ nop b nop$'
	# The thread that switches it sleeps in the same slice, which passes such sites.
	same "$(figure .decoded.no_image report key.cst)" 0
	# No branch is invented: each one in the kernel is in the log.
	awk '$1 == "B" { print $5, $6 }' log | sort -u >wanted
	same "$(decoded key | cut -d ' ' -f 2- | sort -u | comm -23 - wanted)" ""
}
check "a static key that is switched on and off again" static_key_is_followed

builds_equal_the_log()
{
	local -a threads

	cat >build.sh <<-'END'
		cd /tmp
		for i in $(seq 50); do
			echo "int f$i(int n) { return n % $i ? n + f$i(n - 1) : 0; }
				void _start(void) { f$i($i * 3 - 1); ((void (*)(void))4096)(); }" >job.c
			tcc -nostdlib -static -g job.c
			./a.out
		done 2>/dev/null
		true
	END
	boot --cpus 2 hikey960 <<<'record builds -- sh build.sh'
	ended builds 0
	same "$(losses builds)" ""
	decoded builds >got
	mapfile -t threads < <(cut -d ' ' -f 1 got | uniq)
	((${#threads[@]} > 100))
	# A child's branches count from its fork, and so before its exec too.
	logged builds "${threads[0]}" >wanted
	awk -v first="${threads[0]}" '$1 == "B" && $4 == 0 && $3 > first && $3 <= last { print $3, $5, $6 }' \
		last="${threads[-1]}" log | sort -s -n -k 1,1 >>wanted
	# The one thread that the log has besides is the recorder's second.
	cut -d ' ' -f 1 wanted | uniq | grep -vxFf <(printf '%s\n' "${threads[@]}") >others
	same "$(wc -l <others)" 1
	grep -v "^$(<others) " wanted | diff - got
}
check "50 programs that are built and run under one name equal the log" builds_equal_the_log
