// SPDX-License-Identifier: MIT
/* Red is kept for what is missing, so no function and no probe has it. */

const PROBE_HUES = [212, 32, 135, 275, 185, 310, 68, 245, 160, 48];

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/**
 * @param {number} index
 * @param {boolean} dimmed
 */
export function functionColor(index, dimmed) {
	const hue = 45 + (150 + index * 101.9) % 250;

	if (dimmed)
		return darkScheme.matches ? "#2b3038" : "#e8ebef";
	return darkScheme.matches ? `hsl(${hue}, 40%, 33%)` : `hsl(${hue}, 60%, 77%)`;
}

/** @param {number} index */
export function probeColor(index) {
	return `hsl(${PROBE_HUES[index % PROBE_HUES.length]}, 75%, ${darkScheme.matches ? 64 : 38}%)`;
}
