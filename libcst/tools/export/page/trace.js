// SPDX-License-Identifier: MIT
/*
 * The calls. A span is a call, or a wait inside one. Spans are numbered by lane and then in
 * preorder, and each of their figures is an array, since there can be half a million.
 */

/** @typedef {import("./types.js").TraceData} TraceData */
/** @typedef {ReturnType<typeof readSpans>} Spans */
/** @typedef {ReturnType<typeof readTrace>} Trace */
/**
 * Its rows have the spans of each depth, in order of time.
 * @typedef {{
 *   name: string, tid: number, rows: number[][], waits: number[], folded: boolean, end: number,
 *   gaps: import("./types.js").Gap[], markers: TraceData["markers"]
 * }} Lane
 */

export const WAIT = -1;
export const CALLED = 1;
export const FINISHED = 2;

/**
 * @param {number} count
 * @param {{ bytes: Uint8Array, at: number }} cursor
 */
function readSpans(count, cursor) {
	const ZERO = 48;
	const columns = Array.from({ length: 11 }, () => new Float64Array(count));
	const [lane, depth, fn, flags, begin, length, instructions, untraced, off, held, resolution] = columns;
	const { bytes } = cursor;
	let { at } = cursor;

	for (let i = 0; i < count; i++) {
		for (const column of columns) {
			let value = 0;

			for (; bytes[at] >= ZERO; at++)
				value = 10 * value + bytes[at] - ZERO;
			column[i] = value;
			at++;
		}
		fn[i]--;
	}
	cursor.at = at;
	/* The parent is -1 at the outermost level. Those from one span up to its "after" lie in it. */
	return { count, lane, depth, fn, flags, begin, length, instructions, untraced, off, held, resolution,
		parent: new Int32Array(count), after: new Int32Array(count).fill(count) };
}

/** @param {Spans} spans */
function linkSpans(spans) {
	/** @type {number[]} */
	const open = [];

	for (let i = 0; i < spans.count; i++) {
		while (open.length > spans.depth[i])
			spans.after[/** @type {number} */ (open.pop())] = i;
		spans.parent[i] = open.length ? open[open.length - 1] : -1;
		open.push(i);
	}
}

/**
 * @param {TraceData} data
 * @param {Spans} spans
 * @returns {Lane[]}
 */
function makeLanes(data, spans) {
	/** @type {Lane[]} */
	const lanes = data.lanes.map(({ name, program, tid }) => ({
		name: program ? `${name} (${program})` : name ?? "", tid, rows: [], waits: [], folded: false, end: 0, gaps: [], markers: [],
	}));

	for (let i = 0; i < spans.count; i++) {
		const lane = lanes[spans.lane[i]];

		while (spans.fn[i] !== WAIT && lane.rows.length <= spans.depth[i])
			lane.rows.push([]);
		(spans.fn[i] === WAIT ? lane.waits : lane.rows[spans.depth[i]]).push(i);
		lane.end = Math.max(lane.end, spans.begin[i] + spans.length[i]);
	}
	data.markers.forEach(marker => lanes[marker.lane].markers.push(marker));
	return lanes;
}

/**
 * @param {TraceData} data
 * @param {{ bytes: Uint8Array, at: number }} cursor
 */
export function readTrace(data, cursor) {
	const spans = readSpans(data.nr_spans, cursor);
	const lanes = makeLanes(data, spans);
	const functions = [...data.functions, ...data.inlined];
	const first = spans.begin.reduce((least, time) => Math.min(least, time), Infinity);

	linkSpans(spans);
	return {
		data, spans, lanes, functions,
		unit: data.time_unit,
		names: functions.map(row => row.inlined ? `${row.name} (inlined)` : row.name),
		/** @type {import("./types.js").Span} */
		extent: spans.count ? [first, lanes.reduce((most, lane) => Math.max(most, lane.end), 0)] : [0, 0],
	};
}

/**
 * The calls of a function whose entry was seen, in the order of their entries.
 * @param {Trace} trace
 * @param {(fn: number) => boolean} isWanted
 */
export function callsOf({ spans }, isWanted) {
	const calls = [];

	for (let i = 0; i < spans.count; i++)
		if (spans.flags[i] & CALLED && isWanted(spans.fn[i]))
			calls.push(i);
	return calls.sort((a, b) => spans.begin[a] - spans.begin[b] || a - b);
}

/**
 * Whether so many calls of a function have the numbers that "cst calls" gives them. That counts
 * clones, overloads and inlined copies together, and all of the capture.
 * @param {Trace} trace
 * @param {number} fn
 * @param {number} count
 */
export function hasNumbers({ functions, data }, fn, count) {
	/** @param {string} name */
	const stem = name => name.startsWith("[") ? name : name.split(/[.(<@]/)[0].split(/::| /).pop();
	const own = stem(functions[fn].name);

	return !data.is_part && count === functions[fn].calls && functions.filter(row => stem(row.name) === own).length === 1;
}
