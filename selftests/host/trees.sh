#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Device trees: Debian's, a user's in the old bindings, and broken ones.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$work" || exit

# The addresses of the trace units from which links lead to a sink.
# shellcheck disable=SC2016 # The variables are jq's.
routed='(.components | map({ (.name): . }) | add) as $all | .links as $links |
	def reaches: . as $name | ($all[$name].kind | test("^(et[bfr]|tmc|tpiu)")) or
		any($links[] | select(.from == $name) | .to | select($all[.].supported); reaches);
	[.components[] | select((.kind | test("^etm")) and (.name | reaches))] | length'

# The same count, from the text that dtc makes of the tree.
routed_in_source()
{
	dtc -q -I dtb -O dts "$1" | awk '
		/\{$/ { node[++depth] = ++nodes; name[nodes] = $1; up[nodes] = node[depth - 1]; next }
		/^\t*\};/ { depth--; next }
		{ at = node[depth]; value = $0; sub(/^[^=]*= /, "", value) }
		$1 == "phandle" { of[value] = at }
		$1 == "remote-endpoint" && name[up[up[at]]] == "out-ports" {
			outs[up[up[up[at]]]] = outs[up[up[up[at]]]] " " value
		}
		$1 == "status" && value !~ /"ok/ { off[at] = 1 }
		$1 == "compatible" && value ~ /coresight-(tmc|etb10|tpiu)/ { sink[at] = 1 }
		$1 == "compatible" && value ~ /coresight-etm|^"arm,primecell"/ { etm[at] = 1 }
		function reaches(from,    list, n) {
			if (off[from] || sink[from])
				return !off[from]
			for (n = split(outs[from], list, " "); n; n--)
				if (reaches(up[up[up[of[list[n]]]]]))
					return 1
			return 0
		}
		END { for (at in etm) count += reaches(at); print count + 0 }'
}

debian_trees_import()
{
	local tree total=0 got
	local -a trees

	mapfile -t trees < <(grep -rl coresight "$("$top/selftests/vboard/setup" dtbs)")
	((${#trees[@]} > 260))
	for tree in "${trees[@]}"; do
		"$cst" topology show --dtb "$tree" --json >out.json 2>err
		got=$(jq "$routed" out.json)
		same "$tree $got" "$tree $(routed_in_source "$tree")"
		total=$((total + got))
	done
	((total > 1000))
}
if thorough; then
	check "every tree of Debian's kernels imports, with each route that it has" debian_trees_import
fi

cat >base.dts <<'END'
/dts-v1/;
#define PORT(n, own, other) port@n { reg = <n>; own: endpoint { remote-endpoint = <&other>; }; };
#define CELLS #address-cells = <1>; #size-cells = <0>;
/ {
	#address-cells = <2>;
	#size-cells = <2>;
	cpus { CELLS cpu0: cpu@0 { reg = <0>; }; cpu1: cpu@1 { reg = <1>; }; };
	soc: soc {
		#address-cells = <1>;
		#size-cells = <1>;
		ranges = <0 0 0x10000000 0x1000 0x1000 1 0x20000000 0x100000>;
		etm0: etm@1000 {
			compatible = "arm,coresight-etm4x"; reg = <0x1000 0x1000>; cpu = <&cpu1>;
			out-ports { CELLS PORT(0, e0, f0) };
		};
		etm1: etm@2000 {
			compatible = "arm,coresight-etm4x"; reg = <0x2000 0x1000>; cpu = <&cpu0>;
			out-ports { CELLS PORT(0, e1, f1) };
		};
		funnel: funnel@3000 {
			compatible = "arm,coresight-dynamic-funnel"; reg = <0x3000 0x1000>;
			in-ports { CELLS PORT(0, f0, e0) PORT(5, f1, e1) };
			out-ports { CELLS PORT(0, f2, t0) };
		};
		tmc: tmc@4000 {
			compatible = "arm,coresight-tmc"; reg = <0x4000 0x1000>;
			in-ports { CELLS PORT(0, t0, f2) };
		};
		trbe { compatible = "arm,trace-buffer-extension"; };
		tpdm@5000 { compatible = "qcom,coresight-tpdm"; reg = <0x5000 0x1000>; };
	};
};
END

# tree SOURCE: the tree above with SOURCE after it, as tree.dtb.
tree()
{
	echo "$1" | cat base.dts - | cpp -P -undef -x assembler-with-cpp | dtc -q -f -o tree.dtb
}

components()
{
	json '[.components[] | "\(.name):\(.kind):\(.address):\(.cpu)"] | join(" ")' topology show "$@"
}

links()
{
	json '[.links[] | "\(.from):\(.from_port)>\(.to):\(.to_port)"] | join(" ")' topology show "$@"
}

is_read()
{
	tree '&etm1 { status = "disabled"; };'
	same "$(components --dtb tree.dtb)" "etm@1000:etm4:0x120000000:1 funnel@3000:funnel:0x120002000:null \
tmc@4000:tmc:0x120003000:null trbe:trbe:null:null tpdm@5000:unsupported:0x120004000:null"
	same "$(links --dtb tree.dtb)" "etm@1000:0>funnel@3000:0 funnel@3000:0>tmc@4000:0"
	"$cst" topology show --dtb tree.dtb | has /dev/stdin 'tpdm@5000 .*cannot drive qcom,coresight-tpdm'
}
check "ranges, CPUs, disabled nodes, and components that cst cannot drive" is_read

# says STATUS PATTERN SOURCE
says()
{
	tree "$3"
	exits "$1" "tree.dtb: /soc/$2" "$cst" topology show --dtb tree.dtb
}
check "a dangling link" says 0 'etm@2000: its output port 0 leads nowhere' \
	'&e1 { remote-endpoint = <999>; };'
check "a source with no sink" says 0 'etm@1000: no links lead from etm@1000 to a sink' \
	'&tmc { status = "disabled"; };'
check "a cycle" says 0 'tmc@4000: its output port 0 leads back' \
	'&tmc { out-ports { CELLS PORT(0, t1, f3) }; }; &funnel { in-ports { PORT(2, f3, t1) }; };'
check "a loop through a replicator is cut there" says 0 'back@6000: its output port 0 leads back' \
	'&tmc { out-ports { CELLS PORT(0, t1, r0) }; }; &funnel { in-ports { PORT(2, f3, r1) }; };
	&soc { back@6000 { compatible = "arm,coresight-dynamic-replicator"; reg = <0x6000 0x1000>;
		in-ports { CELLS PORT(0, r0, t1) }; out-ports { CELLS PORT(0, r1, f3) }; }; };'
check "two outputs on one port" says 0 'etm@1000: its output port 0 leads to a second' \
	'&etm0 { out-ports { port@0 { endpoint@1 { remote-endpoint = <&t0>; }; }; }; };'
check "a trace unit without a CPU" says 0 'etm@2000: its "cpu" is missing' '&etm1 { /delete-property/ cpu; };'
check "an address outside its bus" says 0 'tmc@4000: its "reg"' '&tmc { reg = <0x400000 0x1000>; };'

# stays_usable PATTERN SOURCE
stays_usable()
{
	says 0 "$@"
	same "$(json "$routed" topology show --dtb tree.dtb)" 2
}
check "two nodes at one address" stays_usable 'twin@8000: an earlier node has its address' \
	'&soc { cti@8000 { compatible = "arm,coresight-cti"; reg = <0x8000 0x1000>; };
	twin@8000 { compatible = "arm,coresight-cti"; reg = <0x8000 0x1000>; }; };'
check "two trace units for one CPU" stays_usable 'etm@8000: an earlier node traces its CPU' \
	'&soc { etm@8000 { compatible = "arm,coresight-etm4x"; reg = <0x8000 0x1000>; cpu = <&cpu0>; }; };'
check "an ETB with an output" stays_usable 'tmc@4000: its output port 0 is none that its kind has' \
	'&tmc { compatible = "arm,coresight-etb10"; out-ports { CELLS PORT(0, t1, p0) }; };
	&soc { tpiu@8000 { compatible = "arm,coresight-tpiu"; reg = <0x8000 0x1000>;
		in-ports { CELLS PORT(0, p0, t1) }; }; };'

found_by_part_number()
{
	local before only='compatible = "arm,primecell"; arm,primecell-periphid ='

	tree ''
	before=$(components --dtb tree.dtb && links --dtb tree.dtb)
	tree "&etm0 { $only <0xbb95d>; }; &etm1 { $only <0xbb802>; }; &funnel { $only <0x3b908>; };
		&tmc { $only <0xbb961>; }; &soc { serial@9000 { $only <0x341011>; reg = <0x9000 0x1000>; }; };"
	same "$(components --dtb tree.dtb && links --dtb tree.dtb)" "$before"
}
check "parts that are named only by their peripheral ID" found_by_part_number

disabled_can_be_used()
{
	tree '&soc { status = "disabled"; }; &etm0 { status = "disabled"; };'
	exits 0 "6 of the device tree's CoreSight nodes are disabled.* --use-disabled" \
		"$cst" topology show --dtb tree.dtb
	same "$(json "$routed" topology show --dtb tree.dtb --use-disabled)" 2
}
check "a tree with every node disabled says so, and its advice works" disabled_can_be_used

control_unit_is_no_link()
{
	tree '&tmc { out-ports { CELLS PORT(0, t1, c0) }; };
	&soc { ctcu@6000 { compatible = "qcom,sa8775p-ctcu"; reg = <0x6000 0x1000>;
		in-ports { CELLS PORT(0, c0, t1) }; }; };'
	components --dtb tree.dtb | has /dev/stdin ' tmc@4000:(etr|tmc):'
	same "$(json "$routed" topology show --dtb tree.dtb)" 2
}
check "an ETR with a link to Qualcomm's control unit is not taken for an ETF" control_unit_is_no_link

is_added_to()
{
	tree '&f2 { /delete-property/ remote-endpoint; }; &t0 { /delete-property/ remote-endpoint; };'
	printf '[Funnel@3000]\nout = port\n[port]\nkind = tpiu\naddress = 0x9000\nwidth = 4\n' >more.ini
	links --dtb tree.dtb more.ini | has /dev/stdin 'funnel@3000:0>port:0$'
	printf '[funnel@3000]\nkind = etb\n' >more.ini
	exits 1 'more.ini:2: the device tree has funnel@3000' "$cst" topology show --dtb tree.dtb more.ini
}
check "a board file adds to a tree" is_added_to

broken_file()
{
	printf '[a]\nkind = static-funnel\nout = b\n[b]\nkind = static-funnel\nout = a\n' >loop.ini
	exits 1 'loop.ini:1: the links from a lead back' "$cst" topology show loop.ini
	exits 1 'base.dts is no compiled device tree; "dtc' "$cst" topology show --dtb base.dts
	head -c 500 tree.dtb >cut.dtb
	exits 1 'cut.dtb is cut short' "$cst" topology show --dtb cut.dtb
}
check "a broken description gets its file, and its line" broken_file

board_files_round_trip()
{
	local board

	for board in "$top"/libcst/boards/*.ini; do
		"$cst" topology show "$board" --format board >again.ini
		diff <("$cst" topology show "$board" --json) <("$cst" topology show again.ini --json)
		"$cst" topology show again.ini --format board | diff - again.ini
		same "$(grep -Ec '^(clock|master|mpidr) ' again.ini)" "$(grep -Ec '^(clock|master|mpidr) ' "$board")"
		diff <(grep '^power ' "$board" | sort -u) <(grep '^power ' again.ini | sort -u)
	done
}
check "a printed board file reads back the same" board_files_round_trip

graphviz_draws()
{
	"$cst" topology show hikey960 --format dot | dot -Tplain >plain
	same "$(grep -c ^node plain) $(grep -c ^edge plain)" "32 18"
}
check "Graphviz draws it" graphviz_draws

need_samples

legacy_imports()
{
	dtc -q -o legacy.dtb "$samples/dt/hikey960-legacy.dts"
	same "$(json "$routed" topology show --dtb legacy.dtb)" 8
	same "$(json '[.links[] | select(.to == "funnel@2.ec031000") | .to_port] | join(" ")' \
		topology show --dtb legacy.dtb)" "0 0"
	{
		sed '/^amba/,$d' "$samples/dt/hikey960-legacy.dts" | sed '$d'
		"$cst" topology show --dtb legacy.dtb --format dts
	} | dtc -q -o modern.dtb
	same "$(json "$routed" topology show --dtb modern.dtb) $(routed_in_source modern.dtb)" "8 8"
}
check "the old bindings, with two ETFs into one port; and as a new fragment" legacy_imports
