// SPDX-License-Identifier: MIT
/* Choosing metrics and probes, and the table of the probes' totals. */
import { darkScheme, probeColor } from "./colors.js";
import { add, byId } from "./dom.js";
import { number } from "./format.js";
import { change, state, watch } from "./state.js";
import { Table } from "./table.js";

/** @typedef {import("./bus.js").Bus} Bus */
/** @typedef {import("./table.js").Column} Column */

/** @type {Record<string, string>} */
const BUS_TITLES = {
	after_gap: "After a gap", window: "Window number", timestamp: "Timestamp (ticks)", master: "Master ID",
	transaction: "Transaction ID", words: "Raw words", routeid: "Route ID", dir: "Direction", opcode: "Operation",
	bytecount: "Size (bytes)", amode: "Address mode", asel: "Address selection", atype: "Address type", chanid: "Channel",
	clsize: "Cache line", cmsideband: "Mirrored sideband", csideband: "Sideband", dtype: "Access type", emudbg: "From a debugger",
	epriority: "Escalated priority", excl: "Exclusive", flush: "Blocked", fwpass: "Firewalls passed", inner: "Inner caches",
	interest: "Of interest", memtype: "Memory type", orderid: "Order ID", outer: "Outer caches", pable: "May be prefetched",
	priv: "Privilege", privid: "Privilege ID", qos: "Quality of service", rsel: "Region", sdomain: "Shareability", virtid: "Virtual ID",
};

/**
 * @template Item
 * @param {Set<Item>} set
 * @param {Item} item
 */
function toggled(set, item) {
	const result = new Set(set);

	return result.delete(item) ? result : result.add(item);
}

/**
 * If it is the only one already, all come back.
 * @param {Bus} bus
 * @param {import("./bus.js").Probe} probe
 */
function showAlone({ probes }, probe) {
	change({ probes: new Set(state.probes.size === 1 && state.probes.has(probe) ? probes : [probe]) });
}

/** @param {import("./types.js").BusColumn} column */
export function busTitle({ name, label, unit, graph }) {
	if (BUS_TITLES[name] || (graph && !/ in a window/.test(graph)))
		return BUS_TITLES[name] ?? graph;
	return label && /^(bytes|cycles)/.test(unit ?? "") ? `${label} (${unit?.split(" ")[0]})` :
		graph?.replace(" in a window", "") ?? label ?? name[0].toUpperCase() + name.slice(1).replace(/_/g, " ");
}

/** @param {Bus} bus */
function showMetricChoices({ metrics }) {
	for (const { index, graph, meaning } of metrics) {
		const label = add(byId("metrics"), "label", { title: meaning });

		add(label, "input", { type: "checkbox", checked: state.metrics.has(index), onchange: () => change({ metrics: toggled(state.metrics, index) }) });
		label.append(` ${graph}`);
	}
}

/**
 * The busiest come first.
 * @param {Bus} bus
 */
function showLegend(bus) {
	const all = add(byId("legend"), "button", { textContent: "All probes", onclick: () => change({ probes: new Set(bus.probes) }) });
	const entries = bus.probes.map(probe => {
		const entry = add(byId("legend"), "span");
		const box = add(entry, "input", { type: "checkbox", ariaLabel: `Show ${probe.name}`, onchange: () => change({ probes: toggled(state.probes, probe) }) });

		entry.append(" ");
		add(entry, "button", { textContent: probe.name, title: "Show this probe alone", onclick: () => showAlone(bus, probe) });
		return { probe, entry, box };
	});
	const update = () => entries.forEach(({ probe, entry, box }) => {
		entry.style.color = box.style.accentColor = probeColor(probe.rank);
		box.checked = state.probes.has(probe);
	});

	all.hidden = bus.probes.length < 2;
	darkScheme.addEventListener("change", update);
	watch(["probes"], update);
}

/**
 * @param {Bus} bus
 * @returns {Column[]}
 */
function probeColumns({ probes, data }) {
	/** @type {(name: string, title: string, hint: string) => Column[]} */
	const figure = (name, title, hint) => probes.some(({ totals }) => typeof totals[name] === "number") ?
		[{ name, title, hint, value: i => probes[i].totals[name] ?? NaN }] : [];

	return [
		{ name: "probe", title: "Probe", kind: "words", value: i => probes[i].name },
		{ name: "subject", title: "Measures", kind: "words", value: i => probes[i].totals.subject },
		...figure("windows", "Windows", "How many were recorded"),
		...figure("bytes", "Traffic (bytes)", "All that passed the filters"),
		...figure("peak_mb_per_s", "Peak bandwidth (MB/s)", "In its busiest window"),
		...data.columns.filter(({ name, label }) => label && name !== "bytes").flatMap(column => figure(column.name, busTitle(column), column.meaning)),
		...figure("share_seen", "Time seen (%)", "The share of the windows that polling saw").map(column => ({
			...column, text: (/** @type {number} */ i) => number(Math.floor(1000 * Number(column.value(i))) / 10),
		})),
	];
}

/** @param {Bus} bus */
export function showProbes(bus) {
	const table = new Table(byId("probes"), {
		label: "probes",
		choose: i => showAlone(bus, bus.probes[i]),
		isChosen: i => state.probes.size < bus.probes.length && state.probes.has(bus.probes[i]),
	});

	byId("choices").hidden = false;
	showMetricChoices(bus);
	showLegend(bus);
	watch(["probes", "tab"], () => table.fill(probeColumns(bus), [...bus.probes.keys()], ", over the whole recording; a click shows one alone"));
}
