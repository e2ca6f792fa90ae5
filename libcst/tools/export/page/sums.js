// SPDX-License-Identifier: MIT
/*
 * What each function and each path took in the span. For the whole time that is what cst has
 * counted. For a part, it is added up from the timeline. There a call that an edge cuts has its
 * exact elapsed time, and a share of its own instructions in proportion to that.
 */
import { spanCovers, state } from "./state.js";
import { CALLED, WAIT } from "./trace.js";

/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {import("./types.js").Totals} Totals */
/**
 * Until they are summed up, a path's figures are its own, without its callees'.
 * @typedef {{
 *   fn: number, children: Map<number, Path>, calls: number, isCut: boolean,
 *   instructions: number, elapsed: number, untraced: number, off: number, held: number
 * }} Path
 */
/** @typedef {{ root: Path, rows: (Totals | undefined)[], isWhole: boolean }} Sums */

const FIGURES = /** @type {const} */ (["instructions", "elapsed", "untraced", "off", "held"]);

/**
 * @param {number} fn
 * @returns {Path}
 */
function newPath(fn) {
	return { fn, children: new Map(), calls: 0, isCut: false, instructions: 0, elapsed: 0, untraced: 0, off: 0, held: 0 };
}

/**
 * @param {Path} parent
 * @param {number} fn
 */
function childPath(parent, fn) {
	const known = parent.children.get(fn);

	return known ?? /** @type {Path} */ (parent.children.set(fn, newPath(fn)).get(fn));
}

/**
 * @param {Trace} trace
 * @returns {Sums}
 */
function sumWhole({ data: { flame }, functions }) {
	const open = [newPath(-1)];

	for (let i = 0; i < flame.length; i += 5) {
		const [depth, fn, calls, instructions, elapsed] = flame.slice(i, i + 5);

		open[depth + 1] = Object.assign(childPath(open[depth], fn), { calls, instructions, elapsed });
		open[0].instructions += depth ? 0 : instructions;
		open[0].elapsed += depth ? 0 : elapsed;
	}
	return { root: open[0], rows: functions, isWhole: true };
}

/**
 * Adds the spans from first up to end, which are siblings and what lies in those, under a path.
 * @param {Trace} trace
 * @param {number} first
 * @param {number} end
 * @param {Path} parent
 * @returns {number[]} The siblings' five figures in all, and then their time that is in the span.
 */
function addSpans(trace, first, end, parent) {
	const { spans } = trace;
	const [from, to] = state.span;
	const sums = [0, 0, 0, 0, 0, 0];

	for (let i = first; i < end; i = spans.after[i]) {
		const [begin, length] = [spans.begin[i], spans.length[i]];
		const inside = Math.min(begin + length, to) - Math.max(begin, from);
		const total = [spans.instructions[i], length, spans.untraced[i], spans.off[i], spans.held[i]];

		for (let j = 0; j < total.length; j++)
			sums[j] += total[j];
		if (inside < 0 || (length && !inside))
			continue;
		sums[5] += inside;
		const path = spans.fn[i] === WAIT ? parent : childPath(parent, spans.fn[i]);
		const within = addSpans(trace, i + 1, spans.after[i], path);
		const isCut = begin < from || begin + length > to;
		const share = isCut ? (inside - within[5]) / (length - within[1] || 1) : 1;

		path.instructions += share * (total[0] - within[0]);
		path.elapsed += inside - within[5];
		path.untraced += share * (total[2] - within[2]);
		path.off += share * (total[3] - within[3]);
		path.held += share * (total[4] - within[4]);
		path.calls += Number(spans.flags[i] & CALLED && begin >= from);
		path.isCut = path.isCut || (isCut && share > 0 && share < 1 && total[0] > within[0]);
	}
	return sums;
}

/**
 * As in a report, recursion counts once, and a host's own figures have its inlined functions'.
 * @param {Trace} trace
 * @param {Path} path
 * @param {{ rows: Sums["rows"], active: Int32Array, host?: Totals }} tally
 */
function sumUp(trace, path, { rows, active, host }) {
	const { name, image, inlined, resolution } = trace.functions[path.fn];
	const row = rows[path.fn] = rows[path.fn] ?? { name, image, inlined, resolution, calls: 0, instructions: 0, total_instructions: 0,
		time: 0, total_time: 0, elapsed: 0, untraced_time: 0, off_cpu_time: 0, held_time: 0 };

	row.calls += path.calls;
	for (const owner of inlined && host ? [row, host] : [row]) {
		owner.instructions += path.instructions;
		owner.time += path.elapsed - path.untraced - path.off;
	}
	active[path.fn]++;
	for (const child of path.children.values()) {
		sumUp(trace, child, { rows, active, host: inlined && host ? host : row });
		FIGURES.forEach(figure => path[figure] += child[figure]);
		path.isCut = path.isCut || child.isCut;
	}
	row.is_cut = row.is_cut || path.isCut;
	if (--active[path.fn])
		return;
	row.total_instructions += path.instructions;
	row.total_time += path.elapsed - path.untraced - path.off;
	row.elapsed += path.elapsed;
	row.untraced_time = Number(row.untraced_time) + path.untraced;
	row.off_cpu_time = Number(row.off_cpu_time) + path.off;
	row.held_time = Number(row.held_time) + path.held;
}

/**
 * @param {Trace} trace
 * @returns {Sums}
 */
function sumPart(trace) {
	const root = newPath(-1);
	const tally = { rows: [], active: new Int32Array(trace.functions.length) };

	addSpans(trace, 0, trace.spans.count, root);
	for (const path of root.children.values()) {
		sumUp(trace, path, tally);
		FIGURES.forEach(figure => root[figure] += path[figure]);
	}
	return { root, rows: tally.rows, isWhole: false };
}

/** @type {{ key: string, sums?: Sums }} */
const lastSums = { key: "" };

/** @param {Trace} trace */
export function sumsOf(trace) {
	const key = spanCovers(trace.extent) ? "whole" : state.span.join();

	if (key !== lastSums.key || !lastSums.sums)
		Object.assign(lastSums, { key, sums: key === "whole" ? sumWhole(trace) : sumPart(trace) });
	return /** @type {Sums} */ (lastSums.sums);
}

/**
 * What must be said of the figures.
 * @param {Trace} trace
 * @param {Sums} sums
 */
export function sumsRemark({ data: { left_out: lacking } }, { isWhole }) {
	if (isWhole)
		return "";
	return ` in this span${lacking.short || lacking.deep ? "; calls that the timeline leaves out count as their callers' own" : ""}` +
		`${lacking.lanes ? "; only of the threads that it shows" : ""}; ~ marks an estimate for calls that its ends cut`;
}
