// SPDX-License-Identifier: MIT
/* The buttons, the keys, the tabs and the divider. */
import { add, byId } from "./dom.js";
import { clamp } from "./order.js";
import { goToCall } from "./search.js";
import { canGoBack, change, goBack, panBy, showSpan, state, watch, zoomBy } from "./state.js";

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.15;
const DIVIDER_STEP = 40;
const LEAST_HEIGHT = 110;

/** @param {?import("./trace.js").Trace} trace */
export function listenToControls(trace) {
	/**
	 * The keys of each action, and its button.
	 * @type {[string[], ?string, () => void][]}
	 */
	const actions = [
		[["w", "+", "="], "in", () => zoomBy(1 / ZOOM_STEP)],
		[["s", "-"], "out", () => zoomBy(ZOOM_STEP)],
		[["a", "arrowleft"], null, () => panBy(-PAN_STEP)],
		[["d", "arrowright"], null, () => panBy(PAN_STEP)],
		[["0", "home"], "reset", () => showSpan(state.opening)],
		[["backspace"], "back", goBack],
		[["f"], null, () => trace && state.call >= 0 && goToCall(trace, state.call)],
		[["/"], null, () => byId("search").focus()],
		[["?"], null, () => change({ tab: "help" })],
		[["escape"], null, () => change({ fn: -1, call: -1, row: -1, search: "" })],
	];

	actions.forEach(([, id, action]) => id && byId(id).addEventListener("click", action));
	addEventListener("keydown", event => {
		const target = /** @type {HTMLElement} */ (event.target);
		const action = actions.find(([keys]) => keys.includes(event.key.toLowerCase()));

		if (target.matches("input[type=search]") && event.key === "Escape")
			target.blur();
		else if (target.matches("input[type=search], select"))
			return;
		if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey)
			return;
		action[2]();
		event.preventDefault();
	});
	watch(["span"], () => byId("back").toggleAttribute("disabled", !canGoBack()));
}

/** @param {string[][]} tabs The ID and the title of each. */
export function showTabs(tabs) {
	const buttons = tabs.map(([tab, textContent]) => add(byId("tabs"), "button", { textContent, id: `tab-${tab}`, onclick: () => change({ tab }) }));

	watch(["tab"], () => tabs.forEach(([tab], i) => {
		byId(tab).hidden = tab !== state.tab;
		buttons[i].setAttribute("role", "tab");
		buttons[i].setAttribute("aria-selected", String(tab === state.tab));
	}));
}

export function listenToDivider() {
	const divider = byId("divider");
	const main = /** @type {HTMLElement} */ (divider.nextElementSibling);
	/** @param {number} height */
	const resize = height => main.style.height = `${clamp(height, LEAST_HEIGHT, innerHeight - 2 * LEAST_HEIGHT)}px`;

	divider.onpointerdown = event => divider.setPointerCapture(event.pointerId);
	divider.onpointermove = event => divider.hasPointerCapture(event.pointerId) && resize(innerHeight - event.clientY);
	divider.onkeydown = event => {
		if (event.key === "ArrowUp" || event.key === "ArrowDown")
			resize(main.offsetHeight + (event.key === "ArrowUp" ? DIVIDER_STEP : -DIVIDER_STEP));
	};
}
