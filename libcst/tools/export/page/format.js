// SPDX-License-Identifier: MIT
/* Numbers and times as people read them. */
import { clamp } from "./order.js";

const SMALL_NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const LARGE_NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const TIME_UNITS = ["ns", "µs", "ms", "s"];

/** @param {number | null | undefined} value */
export function number(value) {
	if (value === null || value === undefined || Number.isNaN(value))
		return "";
	return (Math.abs(value) < 10 ? SMALL_NUMBER : LARGE_NUMBER).format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
	return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value */
function powerOfThousand(value) {
	return clamp(Math.floor(Math.log10(value) / 3), 0, 3);
}

/** @param {number} bytes */
export function byteSize(bytes) {
	const power = powerOfThousand(bytes);

	return `${SMALL_NUMBER.format(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

/**
 * As in a report: no more digits than timestamps that lie so far apart bear out.
 * @param {string} unit
 * @param {number} time
 * @param {?number} [resolution]
 */
export function duration(unit, time, resolution) {
	const apart = unit === "instructions" ? 0 : resolution ?? 0;
	const sign = !time || time >= 10 * apart ? "" : time < apart ? "<" : "~";
	const step = 10 ** Math.floor(Math.log10(time + apart));
	const digits = sign ? 1 : time < 100 * apart ? 2 : unit === "ns" ? 3 : 15;
	const value = sign === "<" ? Math.ceil((time + apart) / step) * step : Number(Math.round(time).toPrecision(digits));
	const power = powerOfThousand(value);

	if (!time)
		return "0";
	return unit === "ns" ? `${sign}${SMALL_NUMBER.format(value / 1000 ** power)} ${TIME_UNITS[power]}` : `${sign}${number(value)} ${unit}`;
}

/**
 * A point in time, with the digits that tell it from one a step away.
 * @param {string} unit
 * @param {number} time
 * @param {number} step
 * @param {number} [greatest] Of the times that are to have the same unit.
 */
export function moment(unit, time, step, greatest = time) {
	const power = powerOfThousand(Math.abs(greatest));
	const digits = clamp(3 * power - Math.floor(Math.log10(step)), 0, 3 * power);

	return unit === "ns" ? `${(time / 1000 ** power).toFixed(digits)} ${TIME_UNITS[power]}` : number(Math.round(time));
}
