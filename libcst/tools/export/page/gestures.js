// SPDX-License-Identifier: MIT
/* What the pointer and the wheel do in a pane that lies along the time axis. */
import { byId } from "./dom.js";
import { clamp } from "./order.js";
import { LEFT, endBurst, panBy, plotRight, showSpan, state, xToTime, zoomBy } from "./state.js";

/* A press that moves less than so many pixels is a click. */
const CLICK_PIXELS = 4;
const PIXELS_PER_DOUBLING = 240;
const WHEEL_LINE_PIXELS = 30;

/**
 * @param {number} from
 * @param {number} to
 */
function showBand(from, to) {
	const top = byId("axis").getBoundingClientRect().top;
	const bottom = byId("divider").getBoundingClientRect().top;

	byId("band").hidden = Math.abs(to - from) < CLICK_PIXELS;
	Object.assign(byId("band").style, {
		left: `${Math.min(from, to)}px`, width: `${Math.abs(to - from)}px`, top: `${top}px`, height: `${bottom - top}px`,
	});
}

/**
 * @param {HTMLElement} element
 * @param {WheelEvent} event
 */
function turnWheel(element, event) {
	const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
	const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);

	if (event.shiftKey || sideways)
		panBy(scale * (sideways ? event.deltaX : event.deltaY) / (plotRight() - LEFT));
	else if (event.ctrlKey || event.metaKey || element.scrollHeight <= element.clientHeight + 1)
		zoomBy(2 ** (scale * event.deltaY / PIXELS_PER_DOUBLING), xToTime(clamp(event.clientX, LEFT, plotRight())));
	else
		return;
	event.preventDefault();
}

/** @param {import("./pane.js").Pane} pane */
export function addTimeGestures({ element, hitAt }) {
	/** @type {?{ first: number, last: number, pans: boolean }} */
	let press = null;
	/** @param {MouseEvent} event */
	const xOf = event => clamp(event.clientX, LEFT, plotRight());

	element.addEventListener("pointerdown", event => {
		/* Further right lies the scroll bar. */
		if (event.button > 1 || event.clientX >= element.clientWidth)
			return;
		press = { first: event.clientX, last: event.clientX, pans: event.shiftKey || event.button === 1 };
		element.setPointerCapture(event.pointerId);
		endBurst();
	});
	element.addEventListener("pointermove", event => {
		if (press?.pans)
			panBy((press.last - event.clientX) / (plotRight() - LEFT), "drag");
		else if (press)
			showBand(clamp(press.first, LEFT, plotRight()), xOf(event));
		if (press)
			press.last = event.clientX;
	});
	element.addEventListener("pointerup", event => {
		const ends = press ? [clamp(press.first, LEFT, plotRight()), xOf(event)].map(xToTime) : [];

		if (press && Math.abs(event.clientX - press.first) < CLICK_PIXELS)
			hitAt(event)?.choose?.();
		else if (press && !press.pans && ends[0] !== ends[1])
			showSpan([Math.min(...ends), Math.max(...ends)]);
	});
	element.addEventListener("lostpointercapture", () => {
		press = null;
		showBand(0, 0);
	});
	element.addEventListener("dblclick", () => showSpan(state.opening));
	element.addEventListener("wheel", event => turnWheel(element, event), { passive: false });
}
