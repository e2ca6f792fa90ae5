// SPDX-License-Identifier: MIT
/* The table of a bus's windows or transactions: those of the chosen probes, in the span. */
import { rowText, rowsIn } from "./bus.js";
import { add, byId } from "./dom.js";
import { moment, number } from "./format.js";
import { busTitle } from "./probes.js";
import { change, panBy, state, watchAtRest } from "./state.js";
import { Table } from "./table.js";

/** @typedef {import("./bus.js").Bus} Bus */

/* As many as fit a laptop's window. */
const FIRST_COLUMNS = 11;
const WORD_COLUMNS = ["probe", "record", "initiator", "words"];

/**
 * A column that is the same in every row is said once, so that the others fit the window.
 * @param {Bus} bus
 * @param {number} index
 */
function isConstant({ constants, data }, index) {
	return typeof constants[index] === "string" && !["time", "probe", "address"].includes(data.columns[index].name) &&
		(!data.columns[index].graph || !constants[index]);
}

/**
 * @param {Bus} bus
 * @returns {import("./table.js").Column[]}
 */
function rowColumns(bus) {
	const { times } = bus.rows;

	return bus.data.columns.flatMap(/** @returns {import("./table.js").Column[]} */ (column, index) => {
		/** @param {number} row */
		const cell = row => rowText(bus, row).split("\t", index + 1)[index];
		const { name, meaning: hint } = column;

		if (name === "time")
			return [{ name, title: state.unit === "ns" ? "Time" : "Time (ticks)", hint, value: row => times[row], text: row => moment(state.unit, times[row], 1, bus.extent[1]) }];
		return isConstant(bus, index) ? [] : [{
			name, hint, title: busTitle(column), kind: WORD_COLUMNS.includes(name) ? "words" : undefined,
			value(row) {
				const text = cell(row);

				return text === "" || Number.isNaN(Number(text)) ? text : Number(text);
			},
			text: row => column.label && cell(row) ? number(Number(cell(row))) : cell(row),
		}];
	});
}

/**
 * @param {Bus} bus
 * @param {number} row
 */
function chooseRow({ rows: { times } }, row) {
	const [from, to] = state.span;

	change({ row });
	if (times[row] > to)
		panBy((times[row] - to) / (to - from) + 0.1);
}

/** @param {Bus} bus */
export function showRows(bus) {
	const columns = rowColumns(bus);
	const constants = bus.data.columns.flatMap((column, i) =>
		isConstant(bus, i) && bus.constants[i] && column.name !== "after_gap" ? [`${column.name} ${bus.constants[i]}`] : []);
	const table = new Table(byId("rows"), {
		label: "rows", choose: row => chooseRow(bus, row), isChosen: row => row === state.row, textOf: row => rowText(bus, row),
	});
	const label = add(table.bar, "label", { hidden: columns.length <= FIRST_COLUMNS });
	const all = add(label, "input", { type: "checkbox", onchange: fill });
	let revealed = -1;

	function fill() {
		if (state.tab !== "rows")
			return;
		const rows = [...state.probes].flatMap(probe => probe.rows.slice(...rowsIn(probe, state.span)));
		const { times } = bus.rows;

		if (state.probes.size > 1)
			rows.sort((a, b) => times[a] - times[b] || a - b);
		table.mostColumns = all.checked ? Infinity : FIRST_COLUMNS;
		table.fill(columns, rows, `${rows.length < times.length ? ` of the chosen probes in this span, of ${number(times.length)} in all` : ""}` +
			`${constants.length ? `. The same in every row: ${constants.join(", ")}` : ""}`);
		/* The user has asked for this row, so the filter must not hide it. */
		if (state.row !== revealed && state.row >= 0 && !table.rows.includes(state.row)) {
			table.filter.value = "";
			table.arrange(true);
		}
		if (state.row !== revealed)
			table.reveal();
		revealed = state.row;
	}

	label.append(` All ${columns.length} columns`);
	watchAtRest(["probes", "tab", "row"], fill);
}
