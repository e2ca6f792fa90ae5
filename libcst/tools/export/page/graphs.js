// SPDX-License-Identifier: MIT
/* A graph for each chosen metric. A window is a step over the time that it measured. */
import { momentInView, paintGrid } from "./axis.js";
import { rowsIn } from "./bus.js";
import { probeColor } from "./colors.js";
import { byId } from "./dom.js";
import { number } from "./format.js";
import { describeGapAt, paintGaps } from "./gaps.js";
import { addTimeGestures } from "./gestures.js";
import { clamp, roundStep } from "./order.js";
import { ROW, makePane } from "./pane.js";
import { LEFT, change, plotRight, state, timeToX, watch, xToTime } from "./state.js";

/** @typedef {import("./bus.js").Bus} Bus */
/** @typedef {import("./bus.js").Probe} Probe */
/** @typedef {import("./types.js").Painter} Painter */
/** @typedef {(value: number) => number} ValueToY */

const GRAPH_HEIGHT = 120;
const NAMED_LINES = 5;
const LISTED_PROBES = 10;
const POINT = 3;

/**
 * The probe's greatest value in a span: the index of its row there, or -1.
 * @param {Probe} probe
 * @param {number} metric
 * @param {import("./types.js").Span} span
 */
function peakIn(probe, metric, span) {
	const values = probe.values[metric];
	const [first, end] = rowsIn(probe, span);
	let peak = -1;

	for (let i = first; i < end; i++)
		if (peak < 0 ? !Number.isNaN(values[i]) : values[i] > values[peak])
			peak = i;
	return peak;
}

/**
 * Rows that share a pixel become one stroke from their least value to their greatest, so no
 * peak is lost, and the work of drawing does not grow with the rows.
 * @param {Painter} painter
 * @param {Probe} probe
 * @param {number} metric
 * @param {ValueToY} toY
 */
function paintProbe({ context }, probe, metric, toY) {
	const { begins, ends } = probe;
	const values = probe.values[metric];
	const [first, end] = rowsIn(probe, state.span);

	context.strokeStyle = context.fillStyle = probeColor(probe.rank);
	context.beginPath();
	for (let i = first, reached = NaN; i < end; i++) {
		if (Number.isNaN(values[i]))
			continue;
		const [begin, isPoint] = [begins[i], begins[i] === ends[i]];
		const left = Math.max(timeToX(begin), LEFT);
		const limit = xToTime(left + 1);
		let [low, high] = [values[i], values[i]];

		for (; i + 1 < end && ends[i + 1] <= limit; i++) {
			low = values[i + 1] < low ? values[i + 1] : low;
			high = values[i + 1] > high ? values[i + 1] : high;
		}
		if (isPoint) {
			[low, high].forEach(value => context.fillRect(left - POINT / 2, toY(value) - POINT / 2, POINT, POINT));
			continue;
		}
		context[begin === reached ? "lineTo" : "moveTo"](left, toY(low));
		context.lineTo(left, toY(high));
		context.lineTo(Math.min(timeToX(ends[i]), plotRight()), toY(high));
		reached = ends[i];
	}
	context.stroke();
}

/**
 * The highest lines have their names at their peaks, where that leaves room.
 * @param {Painter} painter
 * @param {{ probe: Probe, at: number, value: number }[]} peaks
 * @param {ValueToY} toY
 */
function nameLines({ context, color }, peaks, toY) {
	/** @type {{ x: number, y: number, width: number }[]} */
	const taken = [];

	for (const { probe, at, value } of peaks.slice(0, NAMED_LINES)) {
		const { width } = context.measureText(probe.name);
		const x = clamp(timeToX(probe.ends[at]) + 4, LEFT, plotRight() - width);
		const y = toY(value) - 6;

		if (!value || taken.some(other => Math.abs(other.y - y) < 12 && x < other.x + other.width && other.x < x + width))
			continue;
		taken.push({ x, y, width });
		context.fillStyle = color("back");
		context.fillRect(x, y - 6, width, 11);
		context.fillStyle = probeColor(probe.rank);
		context.fillText(probe.name, x, y);
	}
}

/**
 * @param {Painter} painter
 * @param {number} step
 * @param {number} most
 * @param {ValueToY} toY
 */
function paintScale({ context, color }, step, most, toY) {
	context.textAlign = "right";
	for (let i = 0; i * step <= most * 1.0001; i++) {
		context.fillStyle = color("line");
		context.fillRect(LEFT, Math.round(toY(i * step)), plotRight() - LEFT, 1);
		context.fillStyle = color("faint");
		context.fillText(number(i * step), LEFT - 5, toY(i * step), LEFT - 8);
	}
	context.textAlign = "left";
}

/**
 * @param {number} metric
 * @param {(probe: Probe) => number} rowOf
 */
function highestFirst(metric, rowOf) {
	return [...state.probes].map(probe => {
		const at = rowOf(probe);

		return { probe, at, value: probe.values[metric][at] };
	}).filter(({ at }) => at >= 0).sort((a, b) => b.value - a.value);
}

/**
 * A window that is wider than the pointer is taken as it is; of narrower ones, the highest.
 * @param {Probe} probe
 * @param {number} metric
 * @param {number} x
 */
function rowAt(probe, metric, x) {
	const under = peakIn(probe, metric, [xToTime(x), xToTime(x)]);

	if (under >= 0 && timeToX(probe.ends[under]) - timeToX(probe.begins[under]) >= POINT)
		return under;
	return peakIn(probe, metric, [xToTime(x - POINT), xToTime(x + POINT)]);
}

/**
 * @param {Bus} bus
 * @param {Bus["metrics"][0]} metric
 * @param {number} height
 * @returns {import("./types.js").Track}
 */
function graphTrack(bus, { index, graph }, height) {
	const [ceiling, floor] = [ROW + 10, height - 8];
	let most = 1;
	/** @param {number} value */
	const depthOf = value => floor - value / most * (floor - ceiling);

	return {
		height,
		paint(painter, top) {
			const peaks = highestFirst(index, probe => peakIn(probe, index, state.span));
			const step = roundStep(peaks[0]?.value || 1, height / 35);
			/** @type {ValueToY} */
			const toY = value => top + depthOf(value);

			most = Math.ceil((peaks[0]?.value || 1) / step) * step;
			paintGrid(painter, top + ROW, height - ROW);
			paintScale(painter, step, most, toY);
			painter.context.fillStyle = painter.color("text");
			painter.context.fillText(graph ?? "", 6, top + ROW / 2);
			paintGaps(painter, [...state.probes].flatMap(probe => probe.gaps).sort((a, b) => a.to - b.to), top + ROW, height - ROW);
			painter.context.lineWidth = 1.5;
			peaks.slice().reverse().forEach(({ probe }) => paintProbe(painter, probe, index, toY));
			painter.context.lineWidth = 1;
			nameLines(painter, bus.probes.length > 1 ? peaks : [], toY);
			painter.context.fillStyle = painter.color("text");
			if (state.row >= 0 && timeToX(bus.rows.times[state.row]) >= LEFT)
				painter.context.fillRect(timeToX(bus.rows.times[state.row]), top + ROW, 1, height - ROW);
		},
		hit(x, y) {
			const found = highestFirst(index, probe => rowAt(probe, index, x));
			const gap = [...state.probes].map(probe => describeGapAt(probe.gaps, x)).find(lines => lines.length) ?? [];

			if (x < LEFT || x > plotRight() || !found.length)
				return gap.length && x >= LEFT ? { lines: gap, choose: () => change({ tab: "notes" }) } : undefined;
			const { probe, at } = found.reduce((a, b) => Math.abs(depthOf(a.value) - y) <= Math.abs(depthOf(b.value) - y) ? a : b);
			const listed = found.filter((one, i) => i < LISTED_PROBES || one.probe === probe);

			return {
				lines: [
					`${graph}, ${[...new Set([probe.begins[at], probe.ends[at]])].map(momentInView).join(" to ")}`,
					...listed.map(one => ({ text: `${one.probe.name}: ${number(one.value)}`, color: probeColor(one.probe.rank) })),
					...listed.length < found.length ? [`and ${found.length - listed.length} more`] : [],
					...gap,
				],
				choose: () => change({ row: probe.rows[at], tab: "rows" }),
			};
		},
	};
}

/**
 * @param {Bus} bus
 * @param {boolean} isAlone Otherwise the calls lie below it.
 */
export function showGraphs(bus, isAlone) {
	const element = byId("graphs");
	const pane = makePane(element, () => {
		const chosen = bus.metrics.filter(({ index }) => state.metrics.has(index));
		const height = isAlone ? Math.max(Math.floor(element.clientHeight / chosen.length), GRAPH_HEIGHT) : GRAPH_HEIGHT;

		return chosen.map(metric => graphTrack(bus, metric, height));
	});

	element.hidden = false;
	element.classList.toggle("above", !isAlone);
	addTimeGestures(pane);
	watch(["span", "probes", "metrics", "row"], pane.paint);
}
