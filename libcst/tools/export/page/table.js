// SPDX-License-Identifier: MIT
/* A table that sorts and filters. It has elements only for the rows that are seen. */
import { add } from "./dom.js";
import { readFilter } from "./filter.js";
import { number } from "./format.js";
import { clamp } from "./order.js";
import { soon } from "./state.js";

/**
 * A row is a number that only the table's owner can make sense of.
 * @typedef {{
 *   name: string, title: string, hint?: string, kind?: "words" | "words wide",
 *   value: (row: number) => number | string, text?: (row: number) => string
 * }} Column
 */
/**
 * @typedef {{
 *   label: string, order?: string, choose: (row: number) => void, isChosen: (row: number) => boolean,
 *   textOf?: (row: number) => string
 * }} TableSetup
 */

const TABLE_ROW = 20;
/* Browsers limit an element's height, so a longer table scrolls by several rows for a row's height. */
const MOST_PIXELS = 8e6;

/**
 * @param {Column} column
 * @param {number} row
 */
function cellText({ value, text }, row) {
	const own = value(row);

	return text ? text(row) : typeof own === "string" ? own : number(own);
}

/**
 * Empty cells come last, whichever the direction.
 * @param {number[]} rows
 * @param {Column} column
 * @param {number} direction
 */
function sortRows(rows, { value }, direction) {
	const keys = rows.map(value);
	/** @param {number} i */
	const isEmpty = i => Number(keys[i] === "" || Number.isNaN(keys[i]));

	return Array.from(keys.keys()).sort((a, b) =>
		isEmpty(a) - isEmpty(b) || direction * (keys[a] < keys[b] ? -1 : Number(keys[a] > keys[b])) || a - b).map(i => rows[i]);
}

export class Table {
	/**
	 * @param {HTMLElement} parent
	 * @param {TableSetup} setup
	 */
	constructor(parent, setup) {
		const box = add(parent, "div", { className: "table" });

		this.setup = setup;
		this.bar = add(box, "div", { className: "bar" });
		this.filter = add(this.bar, "input", { type: "search", placeholder: "Filter", ariaLabel: `Filter the ${setup.label}` });
		this.remark = add(this.bar, "span", { className: "remark", ariaLive: "polite" });
		this.scroller = add(box, "div", { className: "scroller", tabIndex: 0, ariaLabel: setup.label });
		this.content = add(this.scroller, "div");
		const table = add(this.content, "table");

		this.head = add(add(table, "thead"), "tr");
		this.body = add(table, "tbody");
		/** @type {Column[]} */
		this.columns = [];
		/** @type {number[]} */
		this.given = [];
		/** @type {number[]} */
		this.rows = [];
		/* The filter also knows those that are not shown. */
		this.mostColumns = Infinity;
		this.titles = "";
		this.note = "";
		this.order = setup.order ?? "";
		this.direction = -1;
		this.cursor = 0;
		this.redraw = () => this.draw();
		this.filter.addEventListener("input", () => this.arrange(true));
		this.scroller.addEventListener("scroll", () => soon(this.redraw));
		this.scroller.addEventListener("keydown", event => this.takeKey(event));
		new ResizeObserver(() => soon(this.redraw)).observe(this.scroller);
	}

	/**
	 * @param {Column[]} columns
	 * @param {number[]} rows
	 * @param {string} note
	 */
	fill(columns, rows, note) {
		Object.assign(this, { columns, given: rows, note });
		const titles = this.shownColumns().map(column => column.title).join();

		/* A new head would take the focus from the keyboard. */
		if (titles !== this.titles)
			this.makeHead();
		this.titles = titles;
		this.arrange(false);
	}

	shownColumns() {
		return this.columns.slice(0, this.mostColumns);
	}

	makeHead() {
		this.head.replaceChildren();
		for (const { name, title, hint, kind } of this.shownColumns())
			add(add(this.head, "th", { className: kind ?? "" }), "button", { textContent: title, title: hint ?? "", onclick: () => {
				this.direction = this.order === name ? -this.direction : kind ? 1 : -1;
				this.order = name;
				this.arrange(true);
			} });
	}

	/** @param {boolean} fromTop */
	arrange(fromTop) {
		const textOf = this.setup.textOf ?? (row => this.columns.map(column => cellText(column, row)).join("\t"));
		const { passes, fault } = readFilter(this.filter.value, this.columns, textOf);
		const column = this.columns.find(({ name }) => name === this.order);
		const passed = this.filter.value.trim() ? this.given.filter(passes) : this.given;

		this.rows = column ? sortRows(passed, column, this.direction) : passed;
		this.shownColumns().forEach((one, i) => one === column ?
			this.head.children[i].setAttribute("aria-sort", this.direction > 0 ? "ascending" : "descending") :
			this.head.children[i].removeAttribute("aria-sort"));
		this.remark.textContent = this.remark.title =
			fault || `${passed === this.given ? "" : `${number(passed.length)} of `}${number(this.given.length)} ${this.setup.label}${this.note}`;
		if (fromTop)
			this.cursor = this.scroller.scrollTop = 0;
		this.draw();
	}

	measure() {
		const seen = Math.max(Math.floor((this.scroller.clientHeight - this.head.offsetHeight) / TABLE_ROW), 1);
		const unseen = Math.max(this.rows.length - seen, 0);

		return { seen, unseen, pixels: Math.min(TABLE_ROW, MOST_PIXELS / (unseen || 1)) };
	}

	draw() {
		const { seen, unseen, pixels } = this.measure();
		const first = clamp(Math.round(this.scroller.scrollTop / pixels), 0, unseen);

		this.content.style.height = unseen ? `${this.scroller.clientHeight + unseen * pixels}px` : "";
		this.body.replaceChildren();
		this.rows.slice(first, first + seen).forEach((row, i) => {
			const line = add(this.body, "tr", { className: first + i === this.cursor ? "cursor" : "", onclick: () => {
				this.cursor = first + i;
				this.setup.choose(row);
			} });

			line.setAttribute("aria-selected", String(this.setup.isChosen(row)));
			for (const column of this.shownColumns()) {
				const textContent = cellText(column, row);

				add(line, "td", { textContent, className: column.kind ?? "", title: column.kind ? textContent : "" });
			}
		});
	}

	/** @param {number} place Among the rows as they are arranged. */
	moveTo(place) {
		const { seen, pixels } = this.measure();

		this.cursor = clamp(place, 0, this.rows.length - 1);
		this.scroller.scrollTop = pixels * clamp(Math.round(this.scroller.scrollTop / pixels), this.cursor - seen + 1, this.cursor);
		this.draw();
	}

	/** Scrolls to the chosen row, if the table has it. */
	reveal() {
		const place = this.rows.findIndex(this.setup.isChosen);

		this.moveTo(place < 0 ? this.cursor : place);
	}

	/** @param {KeyboardEvent} event */
	takeKey(event) {
		const { seen } = this.measure();
		/** @type {Record<string, number>} */
		const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: seen, PageUp: -seen, End: Infinity, Home: -Infinity };

		if (event.key in steps)
			this.moveTo(this.cursor + steps[event.key]);
		else if (event.key === "Enter" && event.target === this.scroller && this.cursor < this.rows.length)
			this.setup.choose(this.rows[this.cursor]);
		else
			return;
		event.preventDefault();
	}
}
