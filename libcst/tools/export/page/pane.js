// SPDX-License-Identifier: MIT
/* A pane of tracks. Its canvas is only as high as what is seen, however many tracks there are. */
import { darkScheme } from "./colors.js";
import { add, showTip } from "./dom.js";
import { soon } from "./state.js";

/** @typedef {import("./types.js").Track} Track */
/** @typedef {ReturnType<typeof makePane>} Pane */

export const ROW = 17;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @returns {import("./types.js").Painter}
 */
function makePainter(canvas, width, height) {
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	const style = getComputedStyle(canvas);
	/** @type {Record<string, string>} */
	const colors = {};

	Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	context.scale(devicePixelRatio, devicePixelRatio);
	context.font = "11px system-ui, sans-serif";
	context.textBaseline = "middle";
	return { context, width, height, color: name => colors[name] = colors[name] ?? style.getPropertyValue(`--${name}`) };
}

/**
 * @param {HTMLElement} element
 * @param {(width: number) => Track[]} listTracks
 */
export function makePane(element, listTracks) {
	const content = add(element, "div");
	const canvas = add(content, "canvas");
	/** @type {{ track: Track, top: number }[]} */
	let placed = [];

	function paint() {
		let height = 0;

		placed = listTracks(element.clientWidth).map(track => ({ track, top: (height += track.height) - track.height }));
		content.style.height = `${height}px`;
		const painter = makePainter(canvas, element.clientWidth, Math.min(element.clientHeight, height));
		const { scrollTop } = element;

		for (const { track, top } of placed)
			if (top + track.height > scrollTop && top < scrollTop + painter.height)
				track.paint(painter, top - scrollTop);
	}

	/** @param {MouseEvent} event */
	function hitAt(event) {
		const box = element.getBoundingClientRect();
		const y = event.clientY - box.top + element.scrollTop;
		const found = placed.find(({ track, top }) => y >= top && y < top + track.height);

		return found?.track.hit(event.clientX - box.left, y - found.top);
	}

	for (const type of /** @type {const} */ (["pointermove", "pointerup"]))
		element.addEventListener(type, event => showTip(event, event.buttons ? undefined : hitAt(event)?.lines));
	element.addEventListener("pointerleave", event => showTip(event));
	element.addEventListener("wheel", event => showTip(event), { passive: true });
	element.addEventListener("scroll", () => soon(paint));
	darkScheme.addEventListener("change", () => soon(paint));
	new ResizeObserver(() => soon(paint)).observe(element);
	return { element, paint, hitAt };
}

/**
 * @param {import("./types.js").Painter} painter
 * @param {{ x: number, y: number, width: number }} box
 * @param {string} fill
 * @param {string} name
 */
export function paintBox({ context, color }, { x, y, width }, fill, name) {
	const letters = Math.floor((width - 6) / 6);

	context.fillStyle = fill;
	context.fillRect(x, y, width < 3 ? Math.max(width, 1) : width - 1, ROW - 1);
	if (letters < 3)
		return;
	context.fillStyle = color("text");
	context.fillText(name.length > letters ? `${name.slice(0, letters - 1)}…` : name, x + 3, y + ROW / 2, width - 6);
}
