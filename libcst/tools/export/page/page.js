// SPDX-License-Identifier: MIT
/* The page, and the time axis that its parts share. html.c describes its data. */
/* global parseBus, parseTrace, showBus, showTrace, zoomBus, drawTimeline */
/* exported lowerBound, short, timeLabel, zoom */
"use strict";

const SHOWN_NOTES = 10;

const byId = id => document.getElementById(id);

function add(parent, tag, text, properties) {
	const element = Object.assign(document.createElement(tag), properties);

	if (text !== undefined)
		element.textContent = text;
	return parent.appendChild(element);
}

function short(value) {
	if (value === null || value === undefined)
		return "";
	if (typeof value !== "number")
		return value;
	return value.toLocaleString("en", Math.abs(value) < 10 ?
		{ maximumSignificantDigits: 3 } : { maximumFractionDigits: 1 });
}

async function unpack() {
	const packed = atob(byId("data").textContent);
	const bytes = new Uint8Array(packed.length);

	for (let i = 0; i < packed.length; i++)
		bytes[i] = packed.charCodeAt(i);
	return new Response(new Blob([bytes]).stream()
		.pipeThrough(new DecompressionStream("deflate"))).text();
}

/* The first index whose item is not below the wanted one. */
function lowerBound(sorted, wanted) {
	let low = 0;
	let high = sorted.length;

	while (low < high) {
		const middle = (low + high) >> 1;

		if (sorted[middle] < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

function timeLabel(model, time) {
	const span = model.range[1] - model.range[0];
	const [scale, unit] = !model.inSeconds ? [1, ""] : span < 1 ? [1e3, " ms"] : [1, " s"];
	const digits = Math.min(Math.max(2 - Math.floor(Math.log10(span * scale)), 0), 9);

	return Number((time * scale).toFixed(digits)) + unit;
}

function zoom(model, range) {
	model.range = range;
	if (model.summary)
		zoomBus(model);
	if (model.trace)
		drawTimeline(model);
}

function showNotes(model) {
	const losses = [model.trace, model.summary].flatMap(part => part ? part.losses : []);
	const notes = [...(model.trace?.partial ? [model.trace.partial] : []), ...(model.summary ? model.summary.caveats : []),
		...new Set(losses.map(loss => `Loss (${loss.cause}): ${loss.message}`))];

	if (model.trace && model.summary && !model.trace.sharesAxis)
		notes.unshift("The trace has no timestamps of a known rate, so its timeline has an axis of its own.");
	notes.slice(0, SHOWN_NOTES).forEach(note => add(byId("notes"), "li", note));
	if (notes.length > SHOWN_NOTES)
		add(byId("notes"), "li", `and ${notes.length - SHOWN_NOTES} more, which a report lists with --json`);
}

function parse(text) {
	const { title, trace, bus } = JSON.parse(text.slice(0, text.indexOf("\n")));
	const model = { title, graphs: [], times: [], ...(bus && parseBus(bus, text)) };

	model.inSeconds = bus ? bus.in_seconds : trace.time_unit === "ns";
	model.trace = trace && parseTrace(trace, !bus || trace.time_unit === "ns");
	return model;
}

function show(model) {
	const ends = model.trace && model.trace.sharesAxis ? model.trace.whole : [];
	const from = model.times.reduce((a, b) => Math.min(a, b), Math.min(...ends));
	const to = model.times.reduce((a, b) => Math.max(a, b), Math.max(...ends));

	model.whole = from < to ? [from, to] : [0, Math.max(2 * to, 1e-6)];
	/* A bus is also measured while the recorder gets ready. */
	model.range = ends[0] < ends[1] ? ends : model.whole;
	document.title = model.title;
	byId("title").textContent = model.title;
	document.querySelectorAll(".bus").forEach(part => part.hidden = !model.summary);
	document.querySelectorAll(".trace").forEach(part => part.hidden = !model.trace);
	showNotes(model);
	if (model.summary)
		showBus(model);
	if (model.trace)
		showTrace(model);
	byId("bar").style.display = model.graphs.length || model.trace ? "" : "none";
	return model;
}

window.shown = unpack().then(parse).then(show, error => {
	byId("title").textContent = `This browser cannot show the page: ${error}`;
});
