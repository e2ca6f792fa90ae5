// SPDX-License-Identifier: MIT
/* Opens the page. */
import { showAxis } from "./axis.js";
import { listenToControls, listenToDivider, showTabs } from "./controls.js";
import { readCapture } from "./data.js";
import { showDetails } from "./details.js";
import { byId } from "./dom.js";
import { showFlame } from "./flame.js";
import { showFunctions } from "./functions.js";
import { findBusGaps, findTraceGaps, withMargins } from "./gaps.js";
import { showGraphs } from "./graphs.js";
import { showLanes } from "./lanes.js";
import { showCrash, showNotes } from "./notes.js";
import { showProbes } from "./probes.js";
import { showRows } from "./rows.js";
import { showSearch } from "./search.js";
import { soon, state } from "./state.js";

/** @typedef {import("./data.js").Capture} Capture */

/* Where there are no calls to show, so many graphs are open at first. */
const FIRST_GRAPHS = 3;

/**
 * A bus is also measured while the recorder gets ready, so the page opens on the calls.
 * @param {Capture} capture
 */
function setOpeningState({ unit, trace, bus }) {
	const spans = [...trace ? [withMargins(trace.extent, trace.lanes)] : [], ...bus ? [withMargins(bus.extent, bus.probes)] : []];
	const [from, to] = [Math.min(...spans.map(span => span[0])), Math.max(...spans.map(span => span[1]))];

	state.unit = unit;
	state.whole = [from, Math.max(to, from + 1)];
	state.span = state.opening = spans[0][1] > spans[0][0] ? spans[0] : state.whole;
	state.probes = new Set(bus?.probes);
	state.metrics = new Set(bus?.metrics.slice(0, trace ? 1 : FIRST_GRAPHS).map(metric => metric.index));
	state.tab = trace?.data.crash ? "crash" : trace ? "functions" : bus && bus.probes.length > 1 ? "probes" : "rows";
}

/** @param {string} other */
function offerOther(other) {
	Object.assign(byId("other"), {
		hidden: false,
		textContent: `Show the ${other}`,
		title: "The calls and the bus count time in different units, so they cannot share an axis.",
		onclick() {
			location.hash = other;
			location.reload();
		},
	});
}

/** @param {Capture} capture */
function showCapture(capture) {
	const { title, trace, bus, other } = capture;

	document.title = byId("title").textContent = title;
	if (trace)
		findTraceGaps(trace);
	if (bus)
		findBusGaps(bus);
	setOpeningState(capture);
	showTabs([
		...trace?.data.crash ? [["crash", trace.data.crash.signal ? "Crash" : "Trigger"]] : [],
		...trace ? [["functions", "Functions"], ["flame", "Flame graph"]] : [],
		...bus ? [["probes", "Probes"], ["rows", "Bus rows"]] : [],
		["notes", "Notes"], ["help", "Keys"],
	]);
	showAxis();
	if (bus) {
		showGraphs(bus, !trace);
		[showProbes, showRows].forEach(show => show(bus));
	}
	if (trace)
		[showSearch, showLanes, showFunctions, showFlame, showDetails].forEach(show => show(trace));
	if (trace?.data.crash)
		showCrash(trace.data.crash);
	if (other)
		offerOther(other);
	showNotes(capture);
	listenToControls(trace);
	listenToDivider();
	soon(() => document.body.dataset.readyMs = String(Math.round(performance.now())));
}

readCapture().then(showCapture).catch(error => {
	byId("title").textContent = `This browser cannot show the page: ${error}`;
	byId("title").style.maxWidth = "none";
	throw error;
});
