// SPDX-License-Identifier: MIT
/* Searching in what is in order. */

/**
 * The first index below count that is not before the wanted place, or count.
 * @param {number} count
 * @param {(index: number) => boolean} isBefore
 */
export function firstNot(count, isBefore) {
	let low = 0;
	let high = count;

	while (low < high) {
		const middle = (low + high) >> 1;

		if (isBefore(middle))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
	return Math.max(Math.min(value, most), least);
}

/**
 * A round step that cuts a length into about so many parts.
 * @param {number} length
 * @param {number} parts
 */
export function roundStep(length, parts) {
	const rough = length / parts;
	const power = 10 ** Math.floor(Math.log10(rough));

	return power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
}
