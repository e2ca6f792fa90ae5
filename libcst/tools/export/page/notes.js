// SPDX-License-Identifier: MIT
/* The panels of text: how the program crashed, and what the capture and the page lack. */
import { add, byId } from "./dom.js";
import { counted, duration, number } from "./format.js";
import { change } from "./state.js";

/** @typedef {import("./trace.js").Trace} Trace */

const LISTED_LOSSES = 100;

/** @param {import("./types.js").Place} place */
function placeText({ function: name, inlined, file, line }) {
	return `${name ?? "[unknown]"}${inlined ? " (inlined)" : ""}${file ? `  ${file.replace(/.*\//, "")}:${line}` : ""}`;
}

/** @param {import("./types.js").Crash} crash */
export function showCrash({ signal, signal_name: name, address, pid, tid, reaches_death: isReached, backtrace, lines }) {
	const panel = byId("crash");
	const who = tid ? `Thread ${tid} of process ${pid}` : "A CPU";

	add(panel, "p", { className: "loss", textContent: signal ?
		`${who} was killed by signal ${signal} (${name}).${address ? ` The bad address is ${address}.` : ""}` :
		`${who} reached the place at which the recording was to stop.` });
	if (signal && !isReached)
		add(panel, "p", { textContent: "Its trace ends before that, so what follows is only the last that was traced." });
	add(panel, "h3", { textContent: "The calls that led there, the innermost first" });
	const frames = add(panel, "ol", { id: "backtrace", start: 0 });

	backtrace.forEach(frame => add(frames, "li", { className: "source", textContent: placeText(frame) }));
	add(panel, "h3", { textContent: "The last source lines, in the order in which they ran" });
	lines.forEach(place => add(panel, "div", { className: "source", textContent: `${placeText(place).padEnd(44)} ${place.text ?? ""}` }));
}

/**
 * What the page has had to leave out.
 * @param {Trace} trace
 */
function pageLimits({ data: { left_out: lacking }, unit }) {
	return [
		lacking.short && `The timeline has the longest ${number(lacking.most_spans)} calls and waits. It leaves out ` +
			`${counted(lacking.short, "call")} of up to ${duration(unit, lacking.shortest)}; export a part with --from and --to to see those.`,
		lacking.deep && `It leaves out ${counted(lacking.deep, "call")} more than ${lacking.most_depth} deep; --function begins further in.`,
		lacking.lanes && `It leaves out the last ${counted(lacking.lanes, "thread")}; --pid chooses one.`,
		lacking.marks && `It leaves out the last ${number(lacking.marks)} markers and gaps.`,
		lacking.merges_paths && "There were too many paths, so the flame graph merges recursive calls with the outermost, and rare paths with their callers.",
	].flatMap(text => text || []);
}

/** @param {Trace} trace */
function traceRemarks({ data, unit }) {
	return [
		`${data.share}.`,
		unit === "instructions" && "The trace has no timestamps that advance, so the axis counts instructions.",
		unit === "ticks" && "Times are in ticks, since nothing tells the rate of the timestamps; --timestamp-clock gives it.",
		data.stalling && "Timing is affected: a core waited whenever its trace came too fast.",
		unit !== "instructions" && "The strip under a thread's name is orange in the kernel or in filtered code, grey off the CPU, and purple while cst held it.",
	].flatMap(text => text || []);
}

/** @param {import("./data.js").Capture} capture */
export function showNotes({ trace, bus }) {
	const losses = [...new Set([...trace?.data.losses ?? [], ...bus?.data.losses ?? []].map(loss => `Loss (${loss.cause}): ${loss.message}`))];
	const limits = [...trace?.data.partial ? [trace.data.partial] : [], ...trace ? pageLimits(trace) : [], ...bus?.data.caveats ?? []];
	const list = add(byId("notes"), "ul");

	[...limits, ...trace ? traceRemarks(trace) : []].forEach(textContent => add(list, "li", { textContent }));
	losses.slice(0, LISTED_LOSSES).forEach(textContent => add(list, "li", { textContent, className: "loss" }));
	if (losses.length > LISTED_LOSSES)
		add(list, "li", { textContent: `${number(losses.length - LISTED_LOSSES)} more losses; a report with --json lists them.` });
	if (!list.children.length)
		add(list, "li", { textContent: "Nothing was lost." });
	Object.assign(byId("alert"), {
		hidden: !losses.length && !limits.length,
		className: losses.length ? "loss" : "",
		textContent: losses.length ? `${number(losses.length)} ${losses.length > 1 ? "losses" : "loss"}` : counted(limits.length, "caveat"),
		onclick: () => change({ tab: "notes" }),
	});
}
