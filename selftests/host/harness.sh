#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The harness itself: a test fails when cst ends badly, wherever the shell hides its status,
# when it skips unexpectedly, and when it has no tier.
# Tier: check
# shellcheck disable=SC2016 # The scripts under test expand these.
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$work" || exit

# A copy of the harness, with an impostor for cst and a board that is only a shell.
mkdir -p tree/{build/bin,selftests/{board,host,kselftest,unit,vboard/tests}}
cp "$top"/selftests/{lib.sh,run-tests} tree/selftests
cp "$top"/selftests/board/{lib,guest-lib,abi-lib}.sh tree/selftests/board
sed -i 's,/share/,./,' tree/selftests/board/guest-lib.sh
cat >tree/build/bin/cst <<'END'
#!/bin/sh
[ "$1" != endless ] || exec yes
echo '{"losses": []}'
echo complaint >&2
eval "$ENDING"
END
cat >tree/selftests/vboard/run <<'END'
#!/bin/bash
PATH=$(dirname "$0")/../../build/bin:$PATH exec sh guest.sh
END
for name in build/bin/vboardctl selftests/install-deps; do
	echo '#!/bin/sh' >"tree/$name"
done
chmod +x tree/build/bin/* tree/selftests/{install-deps,vboard/run}
unset CST CST_BRIEF CST_COVERAGE

# script ENDING LINE: runs LINE as a test script, whose cst ends with the command ENDING.
script()
{
	ENDING=$1 bash -c ". tree/selftests/board/abi-lib.sh; $2" >tap 2>&1
}

fails()
{
	if script "$@"; then
		echo "it passed with '$1'"
		return 1
	fi
	has tap '^not ok '
}

# is_noticed LINE
is_noticed()
{
	script 'exit 0' "$1"
	fails 'exit 99' "$1"
	fails 'exit 1' "$1"
	fails 'ulimit -c 0; kill -SEGV $$' "$1"
}

while IFS='|' read -r -u 3 name body; do
	check "a bad end of cst is noticed $name" is_noticed "body() { $body; }; check name body"
done 3<<'END'
in a pipe|"$cst" report | cat
in a pipe whose status is dropped|"$cst" report | cat || :
in a command substitution|same "$(losses x)" ""
in a process substitution|diff <("$cst" report) <("$plain_cst" report)
in a condition|if "$cst" report; then :; fi
in another program|sh -c '"$0" report; :' "$cst"
in the guest|boot board <<<'cst report; :'
in the guest's pipe|boot board <<<'cst report | cat'
in the guest's substitution|boot board <<<'echo "$(cst report)"'
in the guest's background|boot board <<<'command cst report & reap; :'
under a "try" that no test asks about|boot board <<<'try name cst report'
under a "record" that no test asks about|boot board <<<'record name'
END
check "and in the arguments of a check" is_noticed 'check name same "$(losses x)" ""'
check "and after the last check" is_noticed 'check name true; "$cst" report | cat'

only_the_wanted_status()
{
	script 'exit 1' "$1"
	fails 'exit 0' "$1"
	fails 'exit 99' "$1"
}
check "a test may ask for a status" only_the_wanted_status \
	'check name exits 1 complaint "$cst" report'
check "also of the guest" only_the_wanted_status \
	'check boot boot board <<<"try name cst report"; check name ended name 1'

early_readers()
{
	script : 'body() { "$cst" endless | head -n 1; "$cst" endless | grep -q y; }; check name body'
	script : 'check name boot board <<<"cst endless | head -n 1"'
	script : 'body() { seq 100000 | has /dev/stdin ^1$; }; check name body'
	fails 'kill -PIPE $$' 'check name "$cst" report'
}
check "SIGPIPE is no fault if a reader has left" early_readers
check "any other command fails a pipe too" fails : 'body() { false | cat; }; check name body'

# judged LISTED: of two kselftests, the second skips.
judged()
{
	echo "*board a_test $1" >tree/selftests/board/skips
	echo '{ echo ok 1 runs; echo "ok 2 skips # SKIP why"; } >a_test.out; : >a_test.err
		echo 0 >a_test.status; judge_kselftests "--option board" a_test'
}

exact_skips()
{
	script : "$(judged skips)"
	has tap '^ok 4 skips # SKIP \(listed\) why$'
	script : "$(judged 'sk*')"
	fails : "$(judged '')"
	fails : "$(judged 'skips absent')"
	fails : "$(judged 'skips runs')"
}
check "the kselftests that skip are exactly those listed" exact_skips

# add_test NAME HEADER TAP
add_test()
{
	printf '#!/bin/sh\n%s\necho "%s"\n' "$2" "$3" >"tree/selftests/$1"
	chmod +x "tree/selftests/$1"
}

# ends_with STATUS LINE ARGUMENT...: of run-tests.
ends_with()
{
	local status=0

	tree/selftests/run-tests "${@:3}" >summary 2>&1 || status=$?
	same "$status $(tail -n 1 summary)" "$1 $2"
}

mkdir -p tree/build/sanitized
printf 'all for-scripts build/clients/starve:\n' >tree/Makefile
add_test board/first.sh '# Tier: quick' 'ok 1'
add_test board/second.sh '# Tier: check' 'ok 1'
add_test host/third.sh '# Tier: check-all' 'ok 1'
add_test vboard/tests/fourth.sh '' 'ok 1'
add_test coverage '' 'ok 1'

tiers_nest()
{
	ends_with 0 '1 passed, 0 failed' --tier quick
	ends_with 0 '2 passed, 0 failed'
	ends_with 0 '5 passed, 0 failed' --tier check-all
	ends_with 0 '2 passed, 0 failed' third vboard/tests
	ends_with 2 'run-tests: there is no test "fifth"' first fifth
}
check "each tier includes the one before, and any test runs by name" tiers_nest

slow_part_waits()
{
	printf '%s\n' '#!/bin/bash' '# Tier: quick' '. "$(dirname "$0")/../lib.sh"' \
		'check fast true' 'thorough || exit 0' 'check slow true' >tree/selftests/board/first.sh
	ends_with 0 '2 passed, 0 failed' --tier check
	ends_with 0 '6 passed, 0 failed' --tier check-all
	ends_with 0 '2 passed, 0 failed' first
}
check "a script's slow part runs in check-all, and by name" slow_part_waits

skips_fail_in_ci()
{
	add_test host/third.sh '# Tier: check-all' 'ok 1 # SKIP why'
	CI='' ends_with 0 '0 passed, 0 failed, 1 skipped' third
	CI=true ends_with 1 '0 passed, 1 failed' third
	add_test host/third.sh '# Tier: check-all' 'ok 1 # SKIP (listed) why'
	CI=true ends_with 0 '0 passed, 0 failed, 1 skipped' third
}
check "under CI=true, a skip that is not listed fails" skips_fail_in_ci

none_is_forgotten()
{
	add_test host/new.sh '' 'ok 1'
	exits 2 'new.sh needs a line "# Tier' tree/selftests/run-tests --tier quick
	add_test host/new.sh '# Tier: check' 'ok 1'
	chmod -x tree/selftests/host/new.sh
	ends_with 1 '2 passed, 1 failed'
}
check "a script without a tier, or that cannot be run, is an error" none_is_forgotten
