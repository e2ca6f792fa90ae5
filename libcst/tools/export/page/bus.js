// SPDX-License-Identifier: MIT
/* The rows of the buses. They stay text, apart from what is drawn, since there can be millions. */
import { firstNot } from "./order.js";

/** @typedef {import("./types.js").BusData} BusData */
/** @typedef {ReturnType<typeof readBus>} Bus */
/**
 * A probe's rows. One of a window is from its begin to its end; any other is a point. There is a
 * list of values for each of the bus's metrics.
 * @typedef {{
 *   name: string, totals: import("./types.js").ProbeTotals, rank: number, rows: number[],
 *   begins: number[], ends: number[], values: number[][], afterGaps: number[],
 *   gaps: import("./types.js").Gap[]
 * }} Probe
 */

const WINDOW_RECORDS = ["throughput", "latency", "statistics"];
/* A poll notices the end of a window a little late, so windows that lie this close are joined. */
const JOINED_WINDOWS = 1.5;

/**
 * Without the probe's clock, a window is taken to be as long as the usual step between two.
 * @param {Probe} probe
 * @param {boolean} inSeconds
 */
function windowLength({ totals, begins, ends }, inSeconds) {
	if (inSeconds && totals.window_cycles && totals.clock_hz)
		return 1e9 * totals.window_cycles / totals.clock_hz;
	const times = ends.filter((_, i) => Number.isNaN(begins[i]));
	const steps = Float64Array.from(times.slice(1), (time, i) => time - times[i]).sort();

	return steps[steps.length >> 1] || 1;
}

/**
 * @param {Probe} probe
 * @param {boolean} inSeconds
 */
function placeWindows(probe, inSeconds) {
	const length = windowLength(probe, inSeconds);
	let last = -Infinity;

	probe.ends.forEach((end, i) => {
		if (!Number.isNaN(probe.begins[i]))
			return;
		probe.begins[i] = end >= last && end - last <= JOINED_WINDOWS * length ? last : end - length;
		last = end;
	});
}

/** @param {Probe} probe */
export function busyness({ totals, rows }) {
	return totals.bytes ?? totals.matched ?? totals.mb_per_s ?? rows.length;
}

/**
 * @param {BusData} data
 * @param {string} text
 */
export function readBus(data, text) {
	const [time, name, record, afterGap] = ["time", "probe", "record", "after_gap"].map(wanted => data.columns.findIndex(column => column.name === wanted));
	const graphed = data.columns.flatMap((column, i) => column.graph ? [i] : []);
	const scale = data.in_seconds ? 1e9 : 1;
	/** @type {Probe[]} */
	const probes = data.probes.map(totals => ({
		name: totals.name, totals, rank: 0, rows: [], begins: [], ends: [], values: graphed.map(() => []), afterGaps: [], gaps: [],
	}));
	const byName = new Map(probes.map(probe => [probe.name, probe]));
	/** @type {{ starts: number[], times: number[], probes: Probe[] }} */
	const rows = { starts: [0], times: [], probes: [] };
	/**
	 * By column: its one value, or null if it has several.
	 * @type {(?string)[]}
	 */
	let constants = [];

	for (let at = 0, end; (end = text.indexOf("\n", at)) >= 0; at = end + 1) {
		const cells = text.slice(at, end).split("\t");
		const probe = /** @type {Probe} */ (byName.get(cells[name]));
		const when = Number(cells[time]) * scale;

		constants = at ? constants : cells.slice();
		for (let i = 0; i < cells.length; i++)
			if (constants[i] !== null && cells[i] !== constants[i])
				constants[i] = null;
		if (cells[afterGap] === "1")
			probe.afterGaps.push(probe.rows.length);
		probe.rows.push(rows.times.length);
		probe.begins.push(WINDOW_RECORDS.includes(cells[record]) ? NaN : when);
		probe.ends.push(when);
		graphed.forEach((column, i) => probe.values[i].push(cells[column] ? Number(cells[column]) : NaN));
		rows.starts.push(end + 1);
		rows.times.push(when);
		rows.probes.push(probe);
	}
	probes.forEach(probe => placeWindows(probe, data.in_seconds));
	probes.sort((a, b) => busyness(b) - busyness(a)).forEach((probe, rank) => probe.rank = rank);
	const seen = probes.filter(probe => probe.rows.length);

	return {
		data, text, rows, probes, constants, scale,
		metrics: graphed.map((column, index) => ({ ...data.columns[column], index })).filter(
			({ index }) => probes.some(probe => probe.values[index].some(value => !Number.isNaN(value)))),
		/** @type {import("./types.js").Span} */
		extent: seen.length ? [Math.min(...seen.map(probe => probe.begins[0])), rows.times.reduce((a, b) => Math.max(a, b))] : [0, 0],
	};
}

/**
 * @param {Bus} bus
 * @param {number} row
 */
export function rowText({ text, rows }, row) {
	return text.slice(rows.starts[row], rows.starts[row + 1] - 1);
}

/**
 * The first of a probe's rows that reach into a span, and the first after those.
 * @param {Probe} probe
 * @param {import("./types.js").Span} span
 */
export function rowsIn({ begins, ends }, [from, to]) {
	return [firstNot(ends.length, i => ends[i] < from), firstNot(begins.length, i => begins[i] <= to)];
}
