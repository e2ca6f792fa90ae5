// SPDX-License-Identifier: MIT
/* Where something is missing, and why. */
import { duration } from "./format.js";
import { firstNot } from "./order.js";
import { LEFT, plotRight, state, timeToX } from "./state.js";

/** @typedef {import("./types.js").Gap} Gap */
/** @typedef {import("./types.js").Loss} Loss */

/* The losses after which a recording has nothing more. */
const FINAL_CAUSES = ["full", "truncated", "unfinished", "stale"];
/* Decoding finds these itself, so a gap that is one of them says so. */
const PLACED_CAUSES = ["overflow", "bad_trace"];
/* Of the whole time: the room that a missing beginning or end gets at least. */
const GAP_MARGIN = 0.06;

/**
 * @param {number} from
 * @param {number} to
 * @param {Loss[]} losses Those that it can be.
 * @returns {Gap}
 */
function gapOf(from, to, losses) {
	const kinds = [...new Map(losses.map(loss => [loss.cause, loss])).values()];
	/* A message begins with its own place and size, which may be another gap's. */
	const text = losses.length === 1 ? losses[0].message : "The notes list the losses.";

	return { from, to, cause: kinds.map(loss => loss.cause).join(" or ") || "lost", text };
}

/**
 * @param {Loss[]} losses
 * @param {(cause: string) => boolean} isWanted
 */
function withCause(losses, isWanted) {
	return losses.filter(loss => isWanted(loss.cause));
}

/** @param {import("./trace.js").Trace} trace */
export function findTraceGaps({ data, lanes, extent }) {
	const unplaced = withCause(data.losses, cause => !PLACED_CAUSES.includes(cause));
	const final = withCause(data.losses, cause => FINAL_CAUSES.includes(cause));
	const midway = withCause(unplaced, cause => !FINAL_CAUSES.includes(cause));
	/** @type {Map<?string, Gap>} */
	const kinds = new Map([[null, gapOf(0, 0, midway)], ["paused", { from: 0, to: 0, cause: "paused", text: "The recording was paused." }]]);

	PLACED_CAUSES.forEach(placed => kinds.set(placed, gapOf(0, 0, withCause(data.losses, cause => cause === placed))));
	for (const { lane, from, to, cause } of data.gaps)
		if (to !== undefined || !final.length)
			lanes[lane].gaps.push({ ...kinds.get(cause) ?? gapOf(0, 0, unplaced), from, to: to ?? Infinity });
	for (const lane of lanes) {
		if (data.begins_late)
			lane.gaps.unshift(gapOf(-Infinity, extent[0], midway));
		if (final.length && data.has_end)
			lane.gaps.push(gapOf(extent[1], Infinity, final));
	}
}

/** @param {import("./bus.js").Bus} bus */
export function findBusGaps({ data, probes, scale, extent }) {
	for (const probe of probes) {
		const losses = data.losses.filter(loss => !loss.probe || loss.probe === probe.name);
		const final = withCause(losses, cause => FINAL_CAUSES.includes(cause));
		const wraps = withCause(losses, cause => cause === "wrap");
		const midway = withCause(losses, cause => cause !== "wrap" && !FINAL_CAUSES.includes(cause));
		const byEnd = new Map(midway.map(loss => [Math.round((loss.to ?? NaN) * scale), loss]));
		const any = gapOf(0, 0, midway);

		probe.gaps = probe.afterGaps.filter(at => at).map(at => {
			const own = byEnd.get(Math.round(probe.ends[at]));

			return { ...own ? gapOf(0, 0, [own]) : any, from: probe.ends[at - 1], to: Math.max(probe.begins[at], probe.ends[at - 1]) };
		});
		if (wraps.length)
			probe.gaps.unshift(gapOf(-Infinity, extent[0], wraps));
		if (final.length)
			probe.gaps.push(gapOf(extent[1], Infinity, final));
	}
}

/**
 * Makes room beside a span for a beginning or an end that is missing.
 * @param {import("./types.js").Span} span
 * @param {{ gaps: Gap[] }[]} owners
 * @returns {import("./types.js").Span}
 */
export function withMargins([from, to], owners) {
	const margin = GAP_MARGIN * (to - from);

	return [owners.some(({ gaps }) => gaps[0]?.from === -Infinity) ? from - margin : from,
		owners.some(({ gaps }) => gaps[gaps.length - 1]?.to === Infinity) ? to + margin : to];
}

/**
 * Hatched, so that colour alone need not tell it from a call.
 * @param {import("./types.js").Painter} painter
 * @param {Gap[]} gaps
 * @param {number} top
 * @param {number} height
 */
export function paintGaps({ context, color }, gaps, top, height) {
	const stripe = 8;
	let reached = -Infinity;

	context.fillStyle = context.strokeStyle = color("gap");
	for (let i = firstNot(gaps.length, at => gaps[at].to < state.span[0]); i < gaps.length && gaps[i].from <= state.span[1]; i++) {
		const left = Math.max(timeToX(gaps[i].from), LEFT);
		const width = Math.max(Math.min(timeToX(gaps[i].to), plotRight()) - left, 2);

		if (left + width < reached + 1)
			continue;
		reached = left + width;
		context.save();
		context.beginPath();
		context.rect(left, top, width, height);
		context.clip();
		context.globalAlpha = width < stripe ? 0.7 : 0.12;
		context.fill();
		context.globalAlpha = 0.3;
		context.beginPath();
		for (let x = left - height; width >= stripe && x < left + width; x += stripe) {
			context.moveTo(x, top + height);
			context.lineTo(x + height, top);
		}
		context.stroke();
		context.globalAlpha = 1;
		if (width > 4 * stripe)
			context.fillText(gaps[i].cause, left + 3, top + stripe);
		context.restore();
	}
}

/**
 * @param {Gap[]} gaps
 * @param {number} x
 * @returns {string[]} No lines if there is no gap.
 */
export function describeGapAt(gaps, x) {
	const gap = gaps.find(({ from, to }) => x >= timeToX(from) - 1 && x <= Math.max(timeToX(to), timeToX(from) + 2) + 1);
	const length = gap ? gap.to - gap.from : 0;

	if (!gap)
		return [];
	return [`Missing: ${gap.cause}`, ...length && Number.isFinite(length) ? [`for about ${duration(state.unit, length)}`] : [], gap.text];
}
