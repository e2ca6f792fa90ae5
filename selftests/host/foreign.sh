#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Inputs that other tools write: dumps, text, HEX files, SWO and perf.data. Where cst gives
# advice on one, the test takes it.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
"$top/selftests/host/foreign/make" "$work" || exit
cd "$work" || exit

# runs COUNT INPUT OPTION...: so many instructions, and no loss.
runs()
{
	same "$(json '[.streams[].instructions] | add' decode --summary --strict "${@:2}")" "$1"
}

# starts INPUT OPTION...: where each range begins, less its high digits.
starts()
{
	json 'select(.type == "range") | .address[-2:]' decode --strict "$@" | xargs
}

inner_calls()
{
	same "$(json '.functions[] | select(.name == "inner") | .calls' report "${@:2}")" "$1"
}

losses()
{
	json '[.losses[].cause] | join(" ")' decode --summary "$@"
}

for engine in cst opencsd; do
	check "$engine: an interrupt at a return's target leaves the return stack alone" \
		same "$(starts two-irqs --engine $engine)" "00 10 20 30 30 24 14 04"
done
check "a tail chain adds no instructions" same "$(starts tail-chain)" "00 10 20 02"
check "nor takes from the return stack" same "$(starts tail-chain-stack)" "00 10 20 02"
check "an interrupted load of several registers has not run" runs 3 inside
check "an exception return is committed: ARMv7-M" runs 5 commit-m7
check "and ARMv8-M" runs 5 commit-m55

check "a dump of four frames" runs 9 tiny.bin --image code.elf
check "the return stack needs no option" runs 9 stack.bin --image code.elf
check "nor do cycle counts" same "$(json '.cycles // empty' decode cycles.bin --image code.elf --framing none)" 5

# is_found COUNT DUMP PATTERN: and the option that cst names gives the same.
is_found()
{
	exits 0 "$3" runs "$1" "$2" --image code.elf
	runs "$1" "$2" --image code.elf --reg "$(sed -n 's/.*--reg //p' err)"
}
check "wide VMIDs are found by trial" is_found 36 vmid.bin 'has wide VMIDs'
check "and so is speculation" is_found 36 speculation.bin 'has speculation'

missing_code_misleads_no_trial()
{
	head -c 32 code.bin >part.bin
	exits 0 'no image 10 times' "$cst" decode etb.bin --image part.bin@0x8001000
	lacks err 'is read with --reg'
}
check "missing code is not blamed on the registers" missing_code_misleads_no_trial

# In the last run, a stray atom follows a return, as where the code is not quite what ran.
check "a return stack that the trace does without invents no return" runs 97 stray.bin --image code.elf

wrap_is_a_loss()
{
	same "$(losses wrapped.bin --image code.elf) $(losses marked.data --image code.elf)" "wrap wrap"
	cat etb.bin wrapped.bin >joined.bin
	same "$(json '.losses[] | "\(.cause) \(.position)"' decode --summary joined.bin --image code.elf)" \
		"wrap $(stat -c %s etb.bin)"
	inner_calls 19 joined.bin --image code.elf
}
check "Linux's mark of a wrapped buffer is a loss" wrap_is_a_loss

swo_from_anywhere()
{
	local skipped

	"$cst" extract swo.bin --protocol itm --id 1 | cmp - itm.bin
	"$cst" extract itm.bin --protocol itm --id 1 | cmp - itm.bin
	for skipped in {1..15}; do
		tail -c +$((skipped + 1)) swo.bin | head -c -3 >cut.bin
		"$cst" extract cut.bin --protocol itm --id 1 | cmp - <(tail -c +6 itm.bin | head -c -5)
	done
}
check "padded SWO frames are found from any byte" swo_from_anywhere

doubt_names_the_option()
{
	printf '\003\002BB\002BB\020\020\020\020\020\020\020\020\0' >either.bin
	exits 1 'about as well.* --framing frames or --framing none' "$cst" extract either.bin --protocol itm --id 1
	same "$("$cst" extract either.bin --protocol itm --id 1 --framing none | wc -c)" 16
	same "$("$cst" extract either.bin --protocol itm --id 1 --framing frames | wc -c)" 14
	(echo "a title" && cat etb.bin) >titled.bin
	runs 90 titled.bin --image code.elf --skip 8
	same "$(json .count calls titled.bin --image code.elf --function inner --skip 8)" 10
	exits 1 . "$cst" calls titled.bin --image code.elf --function inner --skip 3 --strict
}
check "two readings that are about as good are not chosen between" doubt_names_the_option

text_is_read()
{
	"$cst" extract etb.bin --id 16 >wanted
	"$cst" extract "$1" --id 16 | cmp - wanted
	(printf '\357\273\277' && sed 's/$/  \r\n/' "$1" | tr '[:lower:]' '[:upper:]') >saved
	"$cst" extract saved --id 16 | cmp - wanted
	tr '\n' '\r' <"$1" >saved
	"$cst" extract saved --id 16 | cmp - wanted
}
for file in text/*; do
	check "a dump as ${file#*/} prints it, however it is saved" text_is_read "$file"
done

bad_text_is_refused()
{
	sed 5d text/u-boot >bad
	exits 1 'bad:5: the row at 0x20000030 should come here' "$cst" decode bad
	sed '5s/.$//' text/printf >bad
	exits 1 'bad:5: this row of the dump is garbled' "$cst" decode bad
	exits 1 'is text, and has no rows' "$cst" decode "$top/README.md"
}
check "a missing or garbled row is an error with its line" bad_text_is_refused

repeats_are_restored()
{
	(cat swo.bin && for _ in {1..9}; do head -c 16 swo.bin; done) >again.bin
	hexdump -C again.bin >again.txt
	has again.txt '^\*$'
	cmp <("$cst" extract again.txt --protocol itm --id 1) \
		<("$cst" extract again.bin --protocol itm --id 1)
}
check "the rows that hexdump leaves out are restored" repeats_are_restored

hex_is_loaded()
{
	runs 90 etb.bin --image "$1"
	(printf '\357\273\277\n' && tr -d '\r' <"$1" | tr '[:upper:]' '[:lower:]' | sed G) >saved
	runs 90 etb.bin --image saved
	runs 90 etb.bin --image "$1@0x8001000"
	sed '2s/0/1/2' "$1" >bad
	exits 1 "bad:2: .*$2.*checksum" "$cst" decode etb.bin --image bad
}
check "Intel HEX" hex_is_loaded code.hex 'Intel HEX'
check "S-records" hex_is_loaded code.srec S-record

binary_needs_its_place()
{
	exits 1 'say where it lies: --image code.bin@ADDRESS' "$cst" decode etb.bin --image code.bin
	runs 90 etb.bin --image code.bin@0x8001000
	exits 1 '"cst decode --packets" needs no image' "$cst" decode etb.bin
	"$cst" decode --packets etb.bin | has /dev/stdin I_ATOM
}
check "the advice on missing code works" binary_needs_its_place

printf_is_text()
{
	exits 1 'say which with --protocol' "$cst" decode swo.bin
	same "$("$cst" decode swo.bin --protocol itm --text)" $'boot\ndone.\nok'
	exits 1 'try --port 1' "$cst" decode printf.bin --protocol itm --text
	same "$("$cst" decode printf.bin --protocol itm --text --port 1)" "only text, on port 1"
}
check "ITM's printf as text" printf_is_text

samples_make_a_profile()
{
	local rows='[.functions[] | "\(.name) \(.samples)"] | join(", ")'
	local both=(both.bin --protocol etm3 --core Cortex-M4 --image firmware.elf)

	exits 0 'give the firmware with --image' "$cst" report swo.bin --protocol itm
	"$cst" report swo.bin --protocol itm --image firmware.elf | has /dev/stdin '^ +24 +60.0%  tick$'
	same "$(json "$rows" report --samples "${both[@]}")" "tick 24, idle 12, [asleep] 4"
	exits 1 'no samples of the PC.*"cst decode" lists' "$cst" report printf.bin --protocol itm
	"$cst" decode printf.bin --protocol itm | has /dev/stdin 'marker 0x6f'
	runs 5 "${both[@]}"
	"$cst" decode --instructions "${both[@]}" | has /dev/stdin 'mrs r0, psp'
}
check "PC samples make a profile, alone or beside an ETM" samples_make_a_profile

works_without_capstone()
{
	local both=(both.bin --protocol etm3 --core Cortex-M4 --image firmware.elf)

	mkdir broken
	touch "broken/libcapstone.so.$(pkg-config --modversion capstone | cut -d . -f 1)"
	LD_LIBRARY_PATH=broken "$cst" decode --instructions "${both[@]}" >listed 2>said
	has said 'Capstone cannot be loaded: broken/libcapstone'
	has listed '\.inst 0xf3ef8009'
	LD_LIBRARY_PATH=broken "$cst" decode --summary "${both[@]}" >listed 2>said
	lacks said Capstone
}
check "without Capstone, only a listing says so, and shows numbers" works_without_capstone

for file in piped zipped zipped2; do
	check "perf.data: $file" inner_calls 10 $file.data --strict
done
check "perf.data: threads from the VMID" \
	same "$(json '[.threads[].instructions] | join(" ")' report vmid.data --by thread)" "27 18"
check "perf.data: a TRBE's collision is a loss" same "$(losses collision.data)" collision
check "perf.data: millions of records, and many buffers" inner_calls 20000 long.data

high_cpus_are_left_out()
{
	inner_calls 3 server.data
	exits 1 'leave out the others with --cpu' "$cst" export server.data --format perf -o low.data
	"$cst" export server.data --format perf --cpu 0 -o low.data
	same "$(json '[.streams[] | select(.bytes > 0)] | length' decode --summary low.data)" 1
}
check "perf.data: a CPU that has no trace ID there can be left out" high_cpus_are_left_out

kernel_is_placed()
{
	mkdir away && mv vmlinux* driver.ko away
	exits 1 'perf record --kcore.*give the file with --image' "$cst" report kernel.data
	inner_calls 10 kernel.data --image away/vmlinux --strict
	inner_calls 10 kernel-piped.data --image away/vmlinux --strict
	exits 1 'vmlinux-other has another build ID|had another build ID' "$cst" report kernel.data --image away/vmlinux-other
	inner_calls 10 kcore --strict
	inner_calls 10 kcore/data --strict
}
check "a kernel that KASLR has moved is placed by itself, or read from --kcore" kernel_is_placed

module_is_linked()
{
	inner_calls 10 module.data --image away/driver.ko --strict
	exits 0 'no image 1 times' "$cst" decode outward.data --image away/driver.ko
	same "$(grep -c caller out)" 1
}
check "a module is linked, and a call out of it is unknown" module_is_linked

# Each option and command that a message names, as the source has it, is one that a test uses.
advice_is_used()
{
	local word unused=

	while read -r word; do
		grep -rqE -e "$word([^a-z-]|$)" --include='*.sh' "$top/selftests" "$top"/Documentation/task-* || unused+=" $word"
	done < <(grep -rhvE --include='*.c' '^\s*/?\*' "$top/libcst" | grep -oE '"([^"\\]|\\.)* ([^"\\]|\\.)*"' |
		grep -oE -e '--[a-z][a-z-]+' -e '\\"cst [a-z]+( (list|report|top|learn|scan|apply))?' |
		sed 's/^\\"cst /(cst"?|try [a-z_]+ cst|json .*) /' | sort -u)
	same "$unused" ""
}
check "every option and command that a message names is used by a test" advice_is_used
