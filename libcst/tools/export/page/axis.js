// SPDX-License-Identifier: MIT
/* The time axis, which stays in its place above the panes. */
import { byId } from "./dom.js";
import { duration, moment } from "./format.js";
import { addTimeGestures } from "./gestures.js";
import { roundStep } from "./order.js";
import { makePane } from "./pane.js";
import { LEFT, plotRight, state, timeToX, watch } from "./state.js";

const AXIS_HEIGHT = 21;
const TICK_PIXELS = 110;

function findTicks() {
	const [from, to] = state.span;
	const step = Math.max(roundStep(to - from, (plotRight() - LEFT) / TICK_PIXELS), 1);
	const first = Math.max(Math.ceil(from / step), 0);

	return { step, times: Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step) };
}

/**
 * @param {import("./types.js").Painter} painter
 * @param {number} top
 * @param {number} height
 */
export function paintGrid({ context, color }, top, height) {
	context.fillStyle = color("line");
	for (const time of findTicks().times)
		context.fillRect(Math.round(timeToX(time)), top, 1, height);
}

/**
 * With the digits that tell one pixel from the next.
 * @param {number} time
 */
export function momentInView(time) {
	return moment(state.unit, time, Math.max((state.span[1] - state.span[0]) / 1000, 1), state.span[1]);
}

/** @param {import("./types.js").Painter} painter */
function paintAxis(painter) {
	const { context, color } = painter;
	const { step, times } = findTicks();

	paintGrid(painter, 0, AXIS_HEIGHT);
	context.fillStyle = color("faint");
	context.fillText(state.unit === "ns" ? "time" : state.unit, 6, AXIS_HEIGHT / 2, LEFT - 10);
	for (const time of times)
		context.fillText(moment(state.unit, time, step, state.span[1]), timeToX(time) + 4, AXIS_HEIGHT / 2);
}

export function showAxis() {
	const pane = makePane(byId("axis"), () => [{ height: AXIS_HEIGHT, paint: paintAxis, hit: () => undefined }]);

	addTimeGestures(pane);
	watch(["span"], () => {
		const [from, to] = state.span;

		pane.paint();
		byId("span").textContent = `${momentInView(from)} to ${momentInView(to)} (${duration(state.unit, to - from)})`;
		Object.assign(byId("span").dataset, { from, to });
	});
}
