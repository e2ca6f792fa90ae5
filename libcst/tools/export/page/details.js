// SPDX-License-Identifier: MIT
/* The selected function: the spread of its durations, its single calls, its callers and callees. */
import { momentInView } from "./axis.js";
import { add, byId } from "./dom.js";
import { counted, duration, number } from "./format.js";
import { describeSpan } from "./lanes.js";
import { goToCall } from "./search.js";
import { change, spanCovers, state, watch, watchAtRest } from "./state.js";
import { Table } from "./table.js";
import { FINISHED, callsOf, hasNumbers } from "./trace.js";

/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {import("./table.js").Column} Column */
/** @typedef {{ columns: Column[], rows: number[], note: string }} Contents */

const SPREAD_BARS = 36;
const DETAIL_LISTS = ["Calls", "Callers", "Callees"];

/**
 * As in "cst calls", without the time that cst held the program.
 * @param {Trace} trace
 * @param {number} call
 */
function callTime({ spans }, call) {
	return spans.length[call] - spans.held[call];
}

/**
 * @param {Trace} trace
 * @param {number} call
 */
function callTimeText(trace, call) {
	return duration(trace.unit, callTime(trace, call), trace.spans.resolution[call]);
}

/**
 * Both axes are logarithmic, so that one slow call among thousands is seen. A bar leads to its slowest.
 * @param {Trace} trace
 * @param {number[]} calls From the quickest to the slowest.
 */
function fillSpread(trace, calls) {
	/** @param {number} call */
	const place = call => Math.log(callTime(trace, call) + 1);
	const [least, most] = [place(calls[0]), place(calls[calls.length - 1])];
	/** @type {number[][]} */
	const bars = Array.from({ length: SPREAD_BARS }, () => []);

	calls.forEach(call => bars[Math.floor((SPREAD_BARS - 1) * (place(call) - least) / (most - least || 1))].push(call));
	for (const bar of bars) {
		const slowest = bar[bar.length - 1];
		const title = bar.length ? `${counted(bar.length, "call")} of up to ${callTimeText(trace, slowest)}` : "";
		const button = add(byId("spread"), "button", { title, disabled: !bar.length, onclick: () => goToCall(trace, slowest) });

		button.style.setProperty("--height", `${bar.length ? 15 + 85 * Math.log(bar.length) / Math.log(calls.length + 1) : 0}%`);
	}
}

/**
 * @param {Trace} trace
 * @param {number[]} calls
 * @param {boolean} areAll Otherwise the shortest are missing, and nothing is known of the median.
 */
function showSpread(trace, calls, areAll) {
	const finished = calls.filter(call => trace.spans.flags[call] & FINISHED).sort((a, b) => callTime(trace, a) - callTime(trace, b));
	/** @param {number} percent */
	const at = percent => callTimeText(trace, finished[Math.max(Math.ceil(finished.length * percent / 100) - 1, 0)]);
	const marks = areAll ? { "min": 0, "median": 50, "99%": 99, "max": 100 } : { "shortest here": 0, "max": 100 };

	byId("spread").replaceChildren();
	byId("ends").replaceChildren();
	byId("spread").hidden = !finished.length;
	if (!finished.length)
		return;
	fillSpread(trace, finished);
	Object.entries(marks).forEach(([name, percent]) => add(byId("ends"), "span", { textContent: `${name} ${at(percent)}` }));
}

/**
 * @param {Trace} trace
 * @param {number[]} all The function's calls in the timeline.
 * @returns {Column[]}
 */
function callColumns(trace, all) {
	const { spans, lanes } = trace;
	const numbers = new Map(hasNumbers(trace, state.fn, all.length) ? all.map((call, i) => [call, i + 1]) : []);
	/** @type {Column} */
	const numbered = { name: "number", title: "Number", hint: "As --call takes it", value: call => numbers.get(call) ?? NaN, text: call => String(numbers.get(call)) };

	return [
		...numbers.size ? [numbered] : [],
		{ name: "thread", title: "Thread", value: call => lanes[spans.lane[call]].tid, text: call => String(lanes[spans.lane[call]].tid || "") },
		{ name: "start", title: "Start", value: call => spans.begin[call], text: call => momentInView(spans.begin[call]) },
		{ name: "duration", title: "Duration", hint: "Without the time that cst held the program. With +, its end was not seen.",
			value: call => callTime(trace, call), text: call => callTimeText(trace, call) + (spans.flags[call] & FINISHED ? "" : "+") },
		{ name: "instructions", title: "Instructions", value: call => spans.instructions[call] },
	];
}

/**
 * @param {Trace} trace
 * @param {boolean} areCallers
 * @returns {Contents} Each row is where its five numbers begin among the callees.
 */
function listNeighbours({ data: { callees }, names, unit, functions }, areCallers) {
	const [own, other] = areCallers ? [1, 0] : [0, 1];

	return {
		rows: callees.flatMap((_, at) => at % 5 === 0 && callees[at + own] === state.fn ? [at] : []),
		note: ", in the whole capture",
		columns: [
			{ name: "name", title: areCallers ? "Caller" : "Callee", kind: "words wide", value: at => names[callees[at + other]] },
			{ name: "calls", title: "Calls", value: at => callees[at + 2] },
			{ name: "instructions", title: "Instructions", hint: "Of those calls, with their callees", value: at => callees[at + 3] },
			{ name: "duration", title: "Elapsed", value: at => callees[at + 4], text: at => duration(unit, callees[at + 4], functions[callees[at + 1]].resolution) },
		],
	};
}

/**
 * The list follows the span, but not when that has just gone to one of the list's own calls.
 * @param {Trace} trace
 * @returns {Contents}
 */
function listCalls(trace) {
	const { begin, length } = trace.spans;
	const all = callsOf(trace, fn => fn === state.fn);
	const isOnCall = state.call >= 0 && state.span[1] - state.span[0] <= Math.max(1.3 * length[state.call], 10);
	const isWhole = isOnCall || spanCovers(trace.extent);
	const rows = isWhole ? all : all.filter(call => begin[call] + length[call] >= state.span[0] && begin[call] <= state.span[1]);
	const { calls } = trace.functions[state.fn];

	showSpread(trace, rows, all.length === calls);
	return {
		rows, columns: callColumns(trace, all),
		note: `${isWhole ? "" : " in this span"}${all.length < calls ? `; the page has the longest ${number(all.length)} of ${number(calls)}` : ""}`,
	};
}

/** @param {Trace} trace */
export function showDetails(trace) {
	const element = byId("details");
	const bar = add(element, "nav", { className: "bar" });
	const heading = add(bar, "h2");
	const call = add(element, "p", { id: "call", className: "remark" });
	const { callees } = trace.data;
	let shown = 0;

	add(element, "div", { id: "spread" });
	add(element, "p", { id: "ends", className: "remark" });
	const lists = DETAIL_LISTS.map((textContent, i) => {
		const box = add(element, "div", { className: "panel", id: `list-of-${textContent.toLowerCase()}` });
		const button = add(bar, "button", { textContent, onclick() {
			shown = i;
			fill();
		} });
		const table = new Table(box, {
			label: textContent.toLowerCase(),
			order: "duration",
			choose: row => i ? change({ fn: callees[row + i - 1], call: -1 }) : goToCall(trace, row),
			isChosen: row => !i && row === state.call,
		});

		return { box, button, table };
	});

	function fill() {
		element.hidden = state.fn < 0;
		if (state.fn < 0)
			return;
		const contents = [listCalls(trace), listNeighbours(trace, true), listNeighbours(trace, false)];

		heading.textContent = heading.title = trace.names[state.fn];
		call.textContent = state.call < 0 ? "" : `This call: ${describeSpan(trace, state.call).slice(1).join("; ")}`;
		lists.forEach(({ box, button }, i) => {
			box.hidden = i !== shown;
			button.setAttribute("aria-pressed", String(i === shown));
		});
		lists[shown].table.fill(contents[shown].columns, contents[shown].rows, contents[shown].note);
	}

	add(bar, "button", { textContent: "×", ariaLabel: "Close", title: "Escape", onclick: () => change({ fn: -1, call: -1 }) });
	watchAtRest(["fn", "call"], fill);
	watch(["call"], () => state.call >= 0 && lists[0].table.reveal());
}
