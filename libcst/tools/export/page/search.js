// SPDX-License-Identifier: MIT
/* Finding functions by name, and going from one of their calls to the next. */
import { byId } from "./dom.js";
import { counted } from "./format.js";
import { change, showSpan, state, watch } from "./state.js";
import { callsOf } from "./trace.js";

/** @typedef {import("./trace.js").Trace} Trace */

/** @type {{ search: string, matches: boolean[] }} */
const lastSearch = { search: "", matches: [] };

/**
 * Whether a function is what is searched for. Without a search, all are.
 * @param {Trace} trace
 * @param {number} fn
 */
export function isMatch({ names }, fn) {
	const search = state.search.trim().toLowerCase();

	if (search !== lastSearch.search)
		Object.assign(lastSearch, { search, matches: names.map(name => name.toLowerCase().includes(search)) });
	return !search || lastSearch.matches[fn];
}

/**
 * Selects a call, and zooms to it.
 * @param {Trace} trace
 * @param {number} call
 */
export function goToCall({ spans }, call) {
	const margin = spans.length[call] / 8;

	change({ fn: spans.fn[call], call });
	showSpan([spans.begin[call] - margin, spans.begin[call] + spans.length[call] + margin]);
}

/**
 * @param {Trace} trace
 * @param {number} step
 */
function goToMatch(trace, step) {
	const calls = callsOf(trace, fn => isMatch(trace, fn));
	const at = calls.indexOf(state.call);

	if (calls.length)
		goToCall(trace, calls[((at < 0 && step < 0 ? 0 : at) + step + calls.length) % calls.length]);
}

/** @param {Trace} trace */
export function showSearch(trace) {
	const input = /** @type {HTMLInputElement} */ (byId("search"));

	input.hidden = false;
	input.addEventListener("input", () => change({ search: input.value }));
	input.addEventListener("keydown", event => event.key === "Enter" && goToMatch(trace, event.shiftKey ? -1 : 1));
	watch(["search"], () => {
		input.value = state.search;
		byId("found").textContent = state.search.trim() && counted(trace.names.filter((_, fn) => isMatch(trace, fn)).length, "function");
	});
}
