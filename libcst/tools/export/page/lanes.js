// SPDX-License-Identifier: MIT
/* The timeline of calls: for each thread its name, a strip of its waits, and a row for each depth. */
import { momentInView, paintGrid } from "./axis.js";
import { functionColor } from "./colors.js";
import { byId } from "./dom.js";
import { counted, duration } from "./format.js";
import { describeGapAt, paintGaps } from "./gaps.js";
import { addTimeGestures } from "./gestures.js";
import { clamp, firstNot } from "./order.js";
import { ROW, makePane, paintBox } from "./pane.js";
import { isMatch } from "./search.js";
import { LEFT, change, plotRight, state, timeToX, watch, xToTime } from "./state.js";
import { CALLED, FINISHED, WAIT } from "./trace.js";

/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {import("./trace.js").Lane} Lane */
/** @typedef {import("./types.js").Painter} Painter */

const STRIP = 7;
/* A wait of less than a pixel is paler, but never paler than this. */
const FAINTEST = 0.3;
const LANE_HEAD = ROW + STRIP;

/**
 * Calls a function for at most about one span in each pixel. A short one never hides a long one.
 * @param {Trace} trace
 * @param {number[]} row
 * @param {(span: number, x: number, width: number) => void} fn
 */
function forEachBox({ spans: { begin, length } }, row, fn) {
	/** @param {number} time */
	const firstAfter = time => firstNot(row.length, i => begin[row[i]] + length[row[i]] < time);

	for (let at = firstAfter(state.span[0]); at < row.length && begin[row[at]] <= state.span[1];) {
		const span = row[at];
		const x = Math.max(timeToX(begin[span]), LEFT);

		fn(span, x, Math.min(timeToX(begin[span] + length[span]), plotRight()) - x);
		at = Math.max(at + 1, firstAfter(xToTime(x + 1)));
	}
}

/**
 * The span under a pixel, or the longest of those that touch it; or -1.
 * @param {Trace} trace
 * @param {number[]} row
 * @param {number} x
 */
function spanAt({ spans: { begin, length } }, row, x) {
	const [from, time, to] = [x - 1.5, x, x + 1].map(xToTime);
	let found = -1;

	for (let at = firstNot(row.length, i => begin[row[i]] + length[row[i]] < from); at < row.length && begin[row[at]] <= to; at++) {
		const span = row[at];

		if (begin[span] <= time && time < begin[span] + length[span] && length[span] > to - from)
			return span;
		if (found < 0 || length[span] > length[found])
			found = span;
	}
	return found;
}

/**
 * @param {Trace} trace
 * @param {number} span
 */
export function describeSpan({ spans, names, unit, data }, span) {
	/** @param {number} time */
	const text = time => duration(unit, time, spans.resolution[span]);
	const [untraced, off, held] = [spans.untraced[span], spans.off[span], spans.held[span]];
	const parts = data.knows_off ?
		{ "in the kernel or untraced": untraced, "off the CPU": off - held, "held by cst": held } : { "unseen": untraced + off };
	const waits = Object.entries(parts).filter(([, time]) => time).map(([what, time]) => `${text(time)} ${what}`);

	if (spans.fn[span] === WAIT)
		return [`Waiting in ${names[spans.fn[spans.parent[span]]]}`, ...waits];
	return [
		names[spans.fn[span]],
		`${text(spans.length[span])}, from ${momentInView(spans.begin[span])}`,
		...unit === "instructions" ? [] : [counted(spans.instructions[span], "instruction")],
		...waits,
		...spans.flags[span] & CALLED ? [] : ["It was under way already."],
		...spans.flags[span] & FINISHED ? [] : ["Its end was not seen."],
	];
}

/**
 * @param {Painter} painter
 * @param {Trace} trace
 * @param {number[]} row
 * @param {number} y
 */
function paintCalls(painter, trace, row, y) {
	const { spans, names } = trace;
	/** @param {number} span @param {number} x @param {number} width */
	const paintCall = (span, x, width) =>
		paintBox(painter, { x, y, width }, functionColor(spans.fn[span], !isMatch(trace, spans.fn[span])), names[spans.fn[span]]);
	/** @param {number} span @param {number} x @param {number} width */
	const underline = (span, x, width) => {
		painter.context.fillStyle = painter.color("accent");
		painter.context.fillRect(x, y + ROW - 3, Math.max(width - 1, 1), 2);
	};

	forEachBox(trace, row, paintCall);
	/* These go on top, or the few that are wanted would be lost among the rest. */
	if (state.search)
		forEachBox(trace, filtered(row, state.search, span => isMatch(trace, spans.fn[span])), paintCall);
	if (state.fn >= 0)
		forEachBox(trace, filtered(row, state.fn, span => spans.fn[span] === state.fn), underline);
}

/** @type {WeakMap<number[], Record<string, { key: string | number, spans: number[] }>>} */
const filteredRows = new WeakMap();

/**
 * Each row remembers its last result for a search, and for a function.
 * @param {number[]} row
 * @param {string | number} key
 * @param {(span: number) => boolean} isWanted
 */
function filtered(row, key, isWanted) {
	const known = filteredRows.get(row) ?? {};

	if (known[typeof key]?.key !== key)
		known[typeof key] = { key, spans: row.filter(isWanted) };
	filteredRows.set(row, known);
	return known[typeof key].spans;
}

/**
 * @param {Painter} painter
 * @param {Trace} trace
 * @param {Lane} lane
 * @param {number} top
 */
function paintLaneHead({ context, color, width }, trace, lane, top) {
	const { untraced, off, held } = trace.spans;

	context.fillStyle = color("shade");
	context.fillRect(0, top, width, ROW);
	context.fillStyle = color("faint");
	context.fillText(`${lane.folded ? "▸" : "▾"} ${lane.name}`, 6, top + ROW / 2);
	forEachBox(trace, lane.waits, (span, x, length) => {
		context.fillStyle = color(untraced[span] > off[span] ? "untraced" : 2 * held[span] > off[span] ? "held" : "off");
		context.globalAlpha = clamp(length, FAINTEST, 1);
		context.fillRect(x, top + ROW + 1, Math.max(length, 1), STRIP - 2);
	});
	context.globalAlpha = 1;
}

/**
 * @param {Trace} trace
 * @param {Lane} lane
 */
function marksOf({ data: { crash }, lanes }, lane) {
	const marks = lane.markers.map(({ time, value }) => ({ time, label: value, text: `Marker ${value}`, isCrash: false }));
	const last = lanes.filter(other => other.tid === crash?.tid).reduce((a, b) => a.end > b.end ? a : b, lane);

	if (crash?.tid === lane.tid && last === lane)
		marks.push({ time: lane.end, label: "", text: crash.signal ? `Killed by signal ${crash.signal}` : "The trigger", isCrash: true });
	return marks;
}

/**
 * @param {Painter} painter
 * @param {ReturnType<typeof marksOf>} marks
 * @param {number} top
 * @param {number} height
 */
function paintMarks({ context, color }, marks, top, height) {
	let free = 0;

	for (const { time, label, isCrash } of marks) {
		const x = timeToX(time);

		if (x < LEFT || x > plotRight() + 1)
			continue;
		context.fillStyle = color(isCrash ? "gap" : "text");
		context.fillRect(x - 0.5, top + ROW, isCrash ? 3 : 1, height - ROW);
		if (isCrash || x > free)
			context.fillText(isCrash ? "✖" : label, isCrash ? x - 3 : x + 3, top + (isCrash ? ROW / 2 : height - ROW / 2));
		free = x > free ? x + 7 * label.length + 6 : free;
	}
}

/**
 * @param {Painter} painter
 * @param {Trace} trace
 * @param {number} top
 */
function outlineCall({ context, color }, trace, top) {
	context.strokeStyle = color("text");
	forEachBox(trace, [state.call], (span, x, width) =>
		context.strokeRect(x, top + LANE_HEAD + ROW * trace.spans.depth[span], Math.max(width - 1, 1), ROW - 1));
}

/**
 * @param {Trace} trace
 * @param {Lane} lane
 * @param {() => void} repaint
 * @returns {import("./types.js").Track}
 */
function laneTrack(trace, lane, repaint) {
	const marks = marksOf(trace, lane);
	const rows = () => lane.folded ? [] : lane.rows;
	const height = () => LANE_HEAD + ROW * (rows().length + Math.min(lane.markers.length, 1)) + 3;
	const fold = () => {
		lane.folded = !lane.folded;
		repaint();
	};

	return {
		get height() {
			return height();
		},
		paint(painter, top) {
			paintGrid(painter, top, height());
			paintLaneHead(painter, trace, lane, top);
			rows().forEach((row, depth) => {
				const y = top + LANE_HEAD + ROW * depth;

				if (y > -ROW && y < painter.height)
					paintCalls(painter, trace, row, y);
			});
			paintGaps(painter, lane.gaps, top + ROW, height() - ROW);
			paintMarks(painter, marks, top, height());
			if (state.call >= 0 && !lane.folded && trace.lanes[trace.spans.lane[state.call]] === lane)
				outlineCall(painter, trace, top);
		},
		hit(x, y) {
			const mark = marks.find(({ time }) => Math.abs(timeToX(time) - x) <= 2);
			const gap = describeGapAt(lane.gaps, x);
			const span = spanAt(trace, y < LANE_HEAD ? lane.waits : rows()[Math.floor((y - LANE_HEAD) / ROW)] ?? [], x);
			const call = span >= 0 && trace.spans.fn[span] === WAIT ? trace.spans.parent[span] : span;

			if (mark)
				return { lines: [mark.text, momentInView(mark.time)], choose: () => mark.isCrash && change({ tab: "crash" }) };
			if (y < ROW)
				return { lines: [lane.name, lane.folded ? "A click unfolds it." : "A click folds it."], choose: fold };
			if (x < LEFT || x > plotRight())
				return undefined;
			if (gap.length)
				return { lines: gap, choose: () => change({ tab: "notes" }) };
			return span < 0 ? undefined : { lines: describeSpan(trace, span), choose: () => change({ fn: trace.spans.fn[call], call }) };
		},
	};
}

/** @param {Trace} trace */
export function showLanes(trace) {
	const element = byId("calls");
	const lanes = trace.lanes.filter(lane => lane.rows.length || lane.markers.length);
	const tracks = lanes.map(lane => laneTrack(trace, lane, () => pane.paint()));
	const pane = makePane(element, () => tracks);

	function scrollToCall() {
		const at = lanes.indexOf(trace.lanes[trace.spans.lane[state.call]]);
		const y = tracks.slice(0, at).reduce((sum, track) => sum + track.height, LANE_HEAD + ROW * trace.spans.depth[state.call]);

		lanes[at].folded = false;
		pane.paint();
		if (y < element.scrollTop || y + ROW > element.scrollTop + element.clientHeight)
			element.scrollTop = y - element.clientHeight / 2;
	}

	element.hidden = false;
	addTimeGestures(pane);
	watch(["span", "search", "fn", "call"], pane.paint);
	watch(["call"], () => state.call >= 0 && scrollToCall());
}
