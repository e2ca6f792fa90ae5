// SPDX-License-Identifier: MIT
/* Unpacking what html.c has written. */
import { byId } from "./dom.js";
import { readBus } from "./bus.js";
import { readTrace } from "./trace.js";

/**
 * @typedef {{
 *   title: string, unit: string, other: ?string,
 *   trace: ?import("./trace.js").Trace, bus: ?import("./bus.js").Bus
 * }} Capture
 */

const NEWLINE = 10;

async function inflate() {
	const packed = atob(byId("data").textContent ?? "");
	const bytes = new Uint8Array(packed.length);
	/* The checker's library is older than this class. */
	const inflater = new (/** @type {any} */ (window).DecompressionStream)("deflate");

	for (let i = 0; i < packed.length; i++)
		bytes[i] = packed.charCodeAt(i);
	return new Uint8Array(await new Response(new Blob([bytes]).stream().pipeThrough(inflater)).arrayBuffer());
}

/**
 * A trace and a bus that count time in different units cannot share an axis. The page then shows
 * one of them, and names the other.
 * @returns {Promise<Capture>}
 */
export async function readCapture() {
	const bytes = await inflate();
	const decoder = new TextDecoder();
	const cursor = { bytes, at: bytes.indexOf(NEWLINE) + 1 };
	const data = JSON.parse(decoder.decode(bytes.subarray(0, cursor.at)));
	const trace = data.trace ? readTrace(data.trace, cursor) : null;
	const bus = data.bus ? readBus(data.bus, decoder.decode(bytes.subarray(cursor.at))) : null;
	const busUnit = data.bus?.in_seconds ? "ns" : "ticks";
	const { title } = data;

	if (!trace || !bus || (trace.unit === "ns" && busUnit === "ns"))
		return { title, unit: trace?.unit ?? busUnit, trace, bus, other: null };
	if (location.hash === "#bus")
		return { title, unit: busUnit, trace: null, bus, other: "calls" };
	return { title, unit: trace.unit, trace, bus: null, other: "bus" };
}
