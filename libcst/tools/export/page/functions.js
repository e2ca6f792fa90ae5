// SPDX-License-Identifier: MIT
/* The table of functions. */
import { byId } from "./dom.js";
import { byteSize, duration, number } from "./format.js";
import { isMatch } from "./search.js";
import { change, state, watch, watchAtRest } from "./state.js";
import { sumsOf, sumsRemark } from "./sums.js";
import { Table } from "./table.js";

/** @typedef {import("./table.js").Column} Column */
/** @typedef {import("./types.js").Totals} Totals */

/**
 * @param {import("./trace.js").Trace} trace
 * @param {import("./sums.js").Sums} sums
 * @returns {Column[]}
 */
function functionColumns({ data, names, unit, functions }, { rows, isWhole }) {
	/** @param {number} fn */
	const row = fn => /** @type {Totals} */ (rows[fn]);
	/** @type {(name: "instructions" | "total_instructions", title: string, hint: string) => Column} */
	const count = (name, title, hint) => ({
		name, title, hint, value: fn => row(fn)[name], text: fn => `${row(fn).is_cut ? "~" : ""}${number(Math.round(row(fn)[name]))}`,
	});
	/** @type {(name: string, title: string, hint: string, figure: (totals: Totals) => ?number) => Column[]} */
	const time = (name, title, hint, figure) => unit === "instructions" || !functions.some(figure) ? [] : [{
		name, title, hint, value: fn => Number(figure(row(fn))), text: fn => duration(unit, Number(figure(row(fn))), row(fn).resolution),
	}];
	/** @type {Column} */
	const bytes = {
		name: "bus_bytes", title: "Bus traffic", hint: `Bytes of ${data.bus_subject} while it and its callees ran. A window that functions share is divided by an estimate.`,
		value: fn => row(fn).inlined ? NaN : row(fn).bus_bytes ?? NaN, text: fn => row(fn).inlined ? "" : byteSize(row(fn).bus_bytes ?? 0),
	};

	return [
		{ name: "name", title: "Function", kind: "words wide", value: fn => names[fn] },
		{ name: "file", title: "File", kind: "words", value: fn => row(fn).image.replace(/.*\//, "") },
		{ name: "calls", title: "Calls", value: fn => row(fn).calls },
		count("instructions", "Own instructions", "In the function itself"),
		count("total_instructions", "Total instructions", "With its callees"),
		...time("time", "Own time", "Of its own instructions", totals => totals.time),
		...time("total_time", "Total time", "Of its instructions and its callees'", totals => totals.total_time),
		...data.knows_off ? [
			...time("untraced", "In the kernel", "On the CPU in code that was not traced: the kernel, or filtered code", totals => totals.untraced_time),
			...time("off", "Off the CPU", "Asleep, waiting for a CPU, or held by cst", totals => totals.off_cpu_time),
			...time("held", "Held by cst", "The part of the time off the CPU in which cst emptied its buffer", totals => totals.held_time),
		] : time("unseen", "Unseen", "In code that was not traced, or off the CPU", totals => totals.elapsed - totals.total_time),
		...time("elapsed", "Elapsed", "From entry to return", totals => totals.elapsed),
		...data.bus_subject && isWhole ? [bytes] : [],
	];
}

/** @param {import("./trace.js").Trace} trace */
export function showFunctions(trace) {
	const table = new Table(byId("functions"), {
		label: "functions", order: "instructions", choose: fn => change({ fn, call: -1 }), isChosen: fn => fn === state.fn,
	});

	watchAtRest(["search", "tab"], () => {
		if (state.tab !== "functions")
			return;
		const sums = sumsOf(trace);

		table.fill(functionColumns(trace, sums), sums.rows.flatMap((row, fn) => row && isMatch(trace, fn) ? [fn] : []), sumsRemark(trace, sums));
	});
	watch(["fn"], () => table.reveal());
}
