// SPDX-License-Identifier: MIT
/* A table's filter: words that a row must have, and tests of single columns. */

/** @typedef {import("./table.js").Column} Column */

/** @param {string} text */
function typedNumber(text) {
	/** @type {Record<string, number>} */
	const units = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9 };
	const [, digits, unit] = /^(.*?)(ns|us|µs|ms|s)?$/.exec(text.replace(/,/g, "")) ?? [];

	return digits ? Number(digits) * (units[unit] ?? 1) : NaN;
}

/**
 * @param {Column} column
 * @param {string} relation
 * @param {string} operand
 * @returns {((row: number) => boolean) | string} Or what is wrong.
 */
function columnTest({ value }, relation, operand) {
	const ends = operand.split("..").map(typedNumber);
	const [low, high] = [ends[0], ends[ends.length - 1]];

	if (!Number.isNaN(low + high))
		return row => {
			const own = Number(value(row));

			return relation.includes("=") && own >= low && own <= high || relation[0] === "<" && own < low || relation[0] === ">" && own > high;
		};
	return relation === "=" ? row => String(value(row)).toLowerCase() === operand : `"${operand}" is no number.`;
}

/**
 * A column is named by its name, or by any word that begins its title.
 * @param {string} text
 * @param {Column[]} columns
 * @param {(row: number) => string} textOf
 * @returns {{ passes: (row: number) => boolean, fault: string }}
 */
export function readFilter(text, columns, textOf) {
	const words = text.toLowerCase().replace(/\s*([<>]=?|=|\.\.)\s*/g, "$1").split(/\s+/).filter(Boolean);
	const tests = words.map(word => {
		const [, name, relation, operand] = /^(\w+)([<>]=?|=)(.+)$/.exec(word) ?? [];
		const column = columns.find(one => one.name === name) ?? columns.find(one => name && one.title.toLowerCase().startsWith(name));

		if (column)
			return columnTest(column, relation, operand);
		/* Addresses are shown without leading zeros. */
		const wanted = word.replace(/^0x0+(?=.)/, "0x");

		return (/** @type {number} */ row) => textOf(row).toLowerCase().includes(wanted);
	});

	return {
		passes: row => tests.every(test => typeof test !== "string" && test(row)),
		fault: tests.filter(test => typeof test === "string").join(" "),
	};
}
