// SPDX-License-Identifier: MIT
/* The flame graph, with the outermost calls at the top as in the timeline. */
import { functionColor } from "./colors.js";
import { add, byId } from "./dom.js";
import { counted, duration, number } from "./format.js";
import { ROW, makePane, paintBox } from "./pane.js";
import { isMatch } from "./search.js";
import { change, state, watchAtRest } from "./state.js";
import { sumsOf, sumsRemark } from "./sums.js";

/** @typedef {import("./sums.js").Path} Path */
/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {"instructions" | "elapsed"} Weight */
/** @typedef {{ path: Path, route: number[], x: number, width: number }} FlameBox */

/**
 * The boxes that are at least a pixel wide. The paths along the focus take the whole width.
 * @param {Path} root
 * @param {number[]} focus
 * @param {Weight} weight
 * @param {number} width
 */
function layOutFlame(root, focus, weight, width) {
	/** @type {FlameBox[]} */
	const boxes = [];

	/** @param {FlameBox} box */
	function addCallees({ path: parent, route, x, width: room }) {
		const focused = route.every((fn, i) => fn === focus[i]) ? parent.children.get(focus[route.length]) : undefined;

		for (const path of focused ? [focused] : [...parent.children.values()].sort((a, b) => b[weight] - a[weight])) {
			const own = focused ? room : room * path[weight] / parent[weight];

			if (!(own >= 1))
				break;
			boxes.push({ path, route: [...route, path.fn], x, width: own });
			addCallees(boxes[boxes.length - 1]);
			x += own;
		}
	}

	addCallees({ path: root, route: [], x: 0, width });
	return boxes;
}

/**
 * @param {Trace} trace
 * @param {Path} path
 * @param {Path} root
 */
function describePath({ names, unit, functions }, { fn, calls, instructions, elapsed, isCut }, root) {
	return [
		names[fn],
		`${isCut ? "~" : ""}${counted(Math.round(instructions), "instruction")} (${number(100 * instructions / root.instructions)}%)`,
		...unit === "instructions" ? [] : [`${duration(unit, elapsed, functions[fn].resolution)} elapsed`],
		counted(calls, "call"),
	];
}

/** @param {Trace} trace */
export function showFlame(trace) {
	const bar = add(byId("flame"), "div", { className: "bar" });
	const weight = add(bar, "select", { ariaLabel: "What the widths are", hidden: trace.unit === "instructions" });
	const all = add(bar, "button", { textContent: "All paths" });
	const remark = add(bar, "span", { className: "remark" });
	const element = add(byId("flame"), "div", { className: "pane", tabIndex: 0, ariaLabel: "Flame graph" });
	/** @type {number[]} */
	let focus = [];
	/** @param {number[]} route */
	const focusOn = route => {
		focus = route;
		change({ fn: route[route.length - 1] ?? -1, call: -1 });
	};
	const pane = makePane(element, width => {
		if (state.tab !== "flame")
			return [];
		const sums = sumsOf(trace);
		const boxes = layOutFlame(sums.root, focus, /** @type {Weight} */ (weight.value), width);

		remark.textContent = remark.title = `Paths of calls${sumsRemark(trace, sums)}. A click zooms in on one.`;
		all.disabled = !focus.length;
		return [{
			height: ROW * boxes.reduce((most, box) => Math.max(most, box.route.length), 0),
			paint: (painter, top) => boxes.forEach(({ path: { fn }, route, x, width: own }) => paintBox(painter,
				{ x, y: top + ROW * (route.length - 1), width: own }, functionColor(fn, !isMatch(trace, fn)), trace.names[fn])),
			hit(x, y) {
				const box = boxes.find(one => one.route.length === Math.floor(y / ROW) + 1 && x >= one.x && x < one.x + one.width);

				return box && { lines: describePath(trace, box.path, sums.root), choose: () => focusOn(box.route) };
			},
		}];
	});

	add(weight, "option", { value: "instructions", textContent: "By instructions" });
	add(weight, "option", { value: "elapsed", textContent: "By elapsed time" });
	weight.onchange = pane.paint;
	all.onclick = () => focusOn([]);
	element.addEventListener("click", event => pane.hitAt(event)?.choose?.());
	watchAtRest(["search", "tab", "fn"], pane.paint);
}
