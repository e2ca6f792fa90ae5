// SPDX-License-Identifier: MIT
/* The one state that every panel shows, and that every panel can change. */
import { clamp } from "./order.js";

/** @typedef {import("./types.js").Span} Span */

/* The plot's margins, the same in every pane. The right one leaves room for a scroll bar. */
export const LEFT = 64;
const RIGHT = 22;
const LEAST_SPAN = 10;
/* Steps of one kind that come closer than this, as a wheel's do, are taken back together. */
const BURST_MS = 500;

export const state = {
	unit: "ns",
	/**
	 * All that can be seen, and what is seen at first.
	 * @type {Span}
	 */
	whole: [0, 1],
	/** @type {Span} */
	opening: [0, 1],
	/** @type {Span} */
	span: [0, 1],
	/* The selection: a function, one of its calls, and a row of a bus; each -1 for none. */
	fn: -1,
	call: -1,
	row: -1,
	search: "",
	/** @type {Set<import("./bus.js").Probe>} */
	probes: new Set(),
	/** @type {Set<number>} */
	metrics: new Set(),
	tab: "",
};

/** @type {Span[]} */
const earlierSpans = [];
const burst = { kind: "", at: 0 };
/** @type {{ keys: string[], fn: () => void }[]} */
const watchers = [];
/** @type {Set<() => void>} */
const due = new Set();

/**
 * Runs a function before the next frame, once however often it is asked for.
 * @param {() => void} fn
 */
export function soon(fn) {
	if (!due.size)
		requestAnimationFrame(() => due.forEach(next => {
			due.delete(next);
			next();
		}));
	due.add(fn);
}

/**
 * @param {(keyof typeof state)[]} keys
 * @param {() => void} fn
 */
export function watch(keys, fn) {
	watchers.push({ keys, fn });
	soon(fn);
}

/**
 * For what takes long: while the span is moving, it waits.
 * @param {(keyof typeof state)[]} keys
 * @param {() => void} fn
 */
export function watchAtRest(keys, fn) {
	const restMs = 100;
	let timer = 0;

	watch(keys, fn);
	watchers.push({ keys: ["span"], fn() {
		clearTimeout(timer);
		timer = setTimeout(fn, restMs);
	} });
}

/** @param {Partial<typeof state>} changes */
export function change(changes) {
	Object.assign(state, changes);
	for (const { keys, fn } of watchers)
		if (keys.some(key => key in changes))
			soon(fn);
}

/**
 * @param {Span} wanted
 * @param {string} [kind] For a step that may be one of a burst.
 */
export function showSpan([from, to], kind = "") {
	const length = Math.min(Math.max(to - from, LEAST_SPAN), state.whole[1] - state.whole[0]);
	const begin = clamp((from + to - length) / 2, state.whole[0], state.whole[1] - length);
	const now = performance.now();

	if (Math.abs(begin - state.span[0]) + Math.abs(begin + length - state.span[1]) < length * 1e-9)
		return;
	if (!kind || kind !== burst.kind || (kind !== "drag" && now - burst.at > BURST_MS))
		earlierSpans.push(state.span);
	Object.assign(burst, { kind, at: now });
	change({ span: [begin, begin + length] });
}

export function endBurst() {
	burst.kind = "";
}

export function canGoBack() {
	return earlierSpans.length > 0;
}

export function goBack() {
	endBurst();
	change({ span: earlierSpans.pop() ?? state.span });
}

/**
 * @param {number} factor Of the span's length.
 * @param {number} [around] The time that stays in its place.
 */
export function zoomBy(factor, around = (state.span[0] + state.span[1]) / 2) {
	if (factor > 1 || state.span[1] - state.span[0] > LEAST_SPAN)
		showSpan([around + (state.span[0] - around) * factor, around + (state.span[1] - around) * factor], "zoom");
}

/**
 * @param {number} part Of the span's length.
 * @param {string} [kind]
 */
export function panBy(part, kind = "pan") {
	const by = part * (state.span[1] - state.span[0]);

	showSpan([state.span[0] + by, state.span[1] + by], kind);
}

/**
 * Whether the span has all of this one, but for rounding.
 * @param {Span} extent
 */
export function spanCovers([from, to]) {
	return state.span[0] <= from + 0.5 && state.span[1] >= to - 0.5;
}

/* Asking the window for its width at each point would make the browser lay the page out again. */
let windowWidth = innerWidth;

addEventListener("resize", () => windowWidth = innerWidth);

export function plotRight() {
	return windowWidth - RIGHT;
}

/** @param {number} time */
export function timeToX(time) {
	return LEFT + (time - state.span[0]) / (state.span[1] - state.span[0]) * (plotRight() - LEFT);
}

/** @param {number} x */
export function xToTime(x) {
	return state.span[0] + (x - LEFT) / (plotRight() - LEFT) * (state.span[1] - state.span[0]);
}
