// SPDX-License-Identifier: MIT
/* The instruction trace: a timeline of calls, a flame graph and the functions. */
/* global add, byId, lowerBound, short, timeLabel, zoom */
/* exported parseTrace, showTrace, drawTimeline */
"use strict";

const ROW = 16;
const AXIS = 20;
/* Those of the bus graphs, so that the two line up. */
const LEFT = 86;
const RIGHT = 24;
const MAX_DEPTH = 64;
const MAX_LANES = 24;
const TABLE_ROWS = 12;

function groups(flat, size) {
	return Array.from({ length: flat.length / size }, (_, i) => flat.slice(i * size, (i + 1) * size));
}

/* Each lane gets a row of spans for each depth, in order of time. */
function parseTrace(trace, sharesAxis) {
	const scale = trace.time_unit === "ns" ? 1e-9 : 1;
	const whole = [Infinity, -Infinity];

	trace.functions = [...trace.functions, ...trace.inlined].map(row => row.inlined ? { ...row, name: `${row.name} (inlined)` } : row);
	trace.lanes.forEach(lane => Object.assign(lane, { rows: [], marks: [] }));
	for (const [lane, depth, index, begin, length, untraced, off, held, resolution] of groups(trace.spans, 9)) {
		const rows = trace.lanes[lane].rows;

		whole[0] = Math.min(whole[0], begin * scale);
		whole[1] = Math.max(whole[1], (begin + length) * scale);
		while (rows.length <= Math.min(depth, MAX_DEPTH - 1))
			rows.push({ spans: [], ends: [] });
		if (depth >= MAX_DEPTH)
			continue;
		rows[depth].spans.push({ begin: begin * scale, end: (begin + length) * scale, index, length, untraced, off, held, resolution });
		rows[depth].ends.push((begin + length) * scale);
	}
	trace.marks.forEach(mark => trace.lanes[mark.lane].marks.push({ ...mark, time: mark.time * scale }));
	return Object.assign(trace, { scale, sharesAxis, whole, range: whole, lanes: trace.lanes.filter(lane => lane.rows.length) });
}

/* As in the report: no more digits than timestamps that lie so far apart bear out. */
function duration(trace, time, resolution) {
	const coarse = time && time < 100 * resolution;
	const sign = !coarse || time >= 10 * resolution ? "" : time < resolution ? "<" : "~";
	const step = 10 ** Math.floor(Math.log10(time + resolution));
	const value = sign === "<" ? Math.ceil((time + resolution) / step) * step : coarse ? Number(time.toPrecision(sign ? 1 : 2)) : time;

	if (trace.time_unit !== "ns")
		return `${sign}${short(value)} ${trace.time_unit}`;
	const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), 3);

	return `${sign}${short(value / 1000 ** power)} ${["ns", "µs", "ms", "s"][power]}`;
}

function describeCall(trace, name, { length, untraced, off, held, resolution }) {
	const blur = trace.time_unit === "instructions" ? 0 : resolution;
	const parts = trace.knows_off ? { "untraced": untraced, "off the CPU": off, "of that held by cst": held } : { "unseen": untraced + off };
	const said = Object.entries(parts).filter(([, time]) => time).map(([what, time]) => `${duration(trace, time, blur)} ${what}`);

	return `${name}: ${duration(trace, length, blur)}${said.length ? ` (${said.join(", ")})` : ""}`;
}

/* Returns a painter, which remembers its boxes for the mouse. */
function prepare(canvas, height) {
	const width = canvas.parentElement.clientWidth;
	const context = canvas.getContext("2d");

	canvas.style.width = `${width}px`;
	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	context.scale(devicePixelRatio, devicePixelRatio);
	context.font = "11px system-ui, sans-serif";
	context.textBaseline = "middle";
	canvas.boxes = [];
	return { context, width, boxes: canvas.boxes };
}

function paintBox({ context, boxes }, box, index, name) {
	const letters = Math.floor((box.width - 6) / 6);

	context.fillStyle = `hsl(${(index * 137.5 + 25) % 360}, 62%, 78%)`;
	context.fillRect(box.x, box.y, Math.max(box.width - 0.5, 1), ROW - 1);
	context.fillStyle = "#1c2430";
	if (letters > 2)
		context.fillText(name.length > letters ? `${name.slice(0, letters - 1)}…` : name, box.x + 3, box.y + ROW / 2, box.width - 6);
	boxes.push(box);
}

function boxAt(event) {
	return event.target.boxes.findLast(({ x, y, width }) =>
		event.offsetX >= x - 1 && event.offsetX <= x + width + 1 && event.offsetY >= y && event.offsetY < y + ROW);
}

function axisOf(model) {
	const range = model.trace.sharesAxis ? model.range : model.trace.range;
	const width = byId("timeline").parentElement.clientWidth - LEFT - RIGHT;
	const length = range[1] - range[0] || 1;

	return {
		range,
		pixel: time => LEFT + Math.min(Math.max((time - range[0]) / length, 0), 1) * width,
		time: pixel => range[0] + (pixel - LEFT) / width * length,
	};
}

function paintAxis({ context }, model, { range, pixel }, height) {
	const rough = (range[1] - range[0] || 1) / 8;
	const power = 10 ** Math.floor(Math.log10(rough));
	const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);

	context.textAlign = "center";
	for (let i = 0, time; i < 10 && (time = (Math.ceil(range[0] / step) + i) * step) <= range[1]; i++) {
		context.fillStyle = "#e3e7ec";
		context.fillRect(pixel(time), AXIS, 1, height);
		context.fillStyle = "#55606e";
		context.fillText(timeLabel({ range, inSeconds: model.trace.time_unit === "ns" }, time), pixel(time), AXIS / 2);
	}
	context.textAlign = "left";
}

/* One span for each pixel at most. */
function paintRow(painter, trace, axis, row, y) {
	for (let at = lowerBound(row.ends, axis.range[0]); at < row.spans.length && row.spans[at].begin <= axis.range[1];) {
		const span = row.spans[at];
		const { begin, end, index } = span;
		const name = trace.functions[index].name;
		const x = axis.pixel(begin);

		paintBox(painter, { x, y, width: axis.pixel(end) - x, range: [begin, end],
			text: () => describeCall(trace, name, span) }, index, name);
		at = Math.max(at + 1, lowerBound(row.ends, axis.time(x + 1)));
	}
}

function paintMarks({ context, boxes }, axis, lane, y) {
	for (const { time, value } of lane.marks.filter(mark => mark.time >= axis.range[0] && mark.time <= axis.range[1])) {
		const x = axis.pixel(time);

		context.fillStyle = value ? "#1c2430" : "rgba(214, 39, 40, .6)";
		context.fillRect(x - 0.5, y + 2, value ? 1 : 2, ROW * (lane.rows.length + 1) - 3);
		if (value)
			context.fillText(value, x + 3, y + ROW / 2);
		boxes.push({ x: x - 2, y, width: 4, text: () => value ? `marker ${value}` : "a gap: trace is missing here" });
	}
}

function drawTimeline(model) {
	const lanes = model.trace.lanes.slice(0, MAX_LANES);
	const height = lanes.reduce((sum, lane) => sum + ROW * (lane.rows.length + 1), AXIS);
	const painter = prepare(byId("timeline"), height);
	const axis = axisOf(model);
	let y = AXIS;

	paintAxis(painter, model, axis, height);
	for (const lane of lanes) {
		painter.context.fillStyle = "#55606e";
		painter.context.fillText(lane.name, 0, y + 1.5 * ROW, LEFT - 6);
		lane.rows.forEach((row, depth) => paintRow(painter, model.trace, axis, row, y + ROW * (depth + 1)));
		paintMarks(painter, axis, lane, y);
		y += ROW * (lane.rows.length + 1);
	}
}

function zoomTimeline(model, range) {
	const whole = model.trace.sharesAxis ? model.whole : model.trace.whole;
	const inside = range ? [Math.max(range[0], whole[0]), Math.min(range[1], whole[1])] : whole;

	if (inside[1] - inside[0] < model.trace.scale)
		return;
	model.trace.range = inside;
	zoom(model, model.trace.sharesAxis ? inside : model.range);
}

function listenToTimeline(model) {
	const canvas = byId("timeline");
	const band = byId("band").style;
	let pressed;

	canvas.onpointerdown = event => {
		pressed = event.offsetX;
		canvas.setPointerCapture(event.pointerId);
	};
	canvas.onpointermove = event => {
		byId("call").textContent = boxAt(event)?.text() ?? "";
		if (pressed !== undefined)
			Object.assign(band, { left: `${Math.min(pressed, event.offsetX)}px`, width: `${Math.abs(event.offsetX - pressed)}px` });
	};
	canvas.onpointerup = event => {
		if (Math.abs(event.offsetX - pressed) > 3)
			zoomTimeline(model, [pressed, event.offsetX].sort((a, b) => a - b).map(axisOf(model).time));
		pressed = undefined;
		band.width = 0;
	};
	canvas.ondblclick = () => zoomTimeline(model);
}

/* Gives each path its place, in instructions from the left. The latest callee comes first. */
function flamePaths(trace) {
	const paths = groups(trace.flame, 4).filter(([depth]) => depth < MAX_DEPTH);
	const next = [paths.reduce((sum, [depth, , instructions]) => depth ? sum : sum + instructions, 0)];

	return paths.map(([depth, index, instructions, time]) => {
		const end = next[depth];

		next[depth] -= instructions;
		next[depth + 1] = end;
		return { depth, index, instructions, time, begin: end - instructions, end };
	});
}

function drawFlame(trace, paths, focus) {
	const all = paths.reduce((end, path) => Math.max(end, path.end), 1);
	const [from, to] = focus ? [focus.begin, focus.end] : [0, all];
	const width = byId("flame").parentElement.clientWidth;
	const pixel = at => Math.min(Math.max((at - from) / (to - from), 0), 1) * width;
	const shown = paths.filter(path => pixel(path.end) - pixel(path.begin) >= 1);
	const painter = prepare(byId("flame"), ROW * shown.reduce((rows, path) => Math.max(rows, path.depth + 1), 1));

	for (const path of shown) {
		const name = trace.functions[path.index].name;
		const time = trace.time_unit === "instructions" ? "" : `, ${duration(trace, path.time, trace.functions[path.index].resolution)} elapsed`;

		paintBox(painter, { x: pixel(path.begin), y: ROW * path.depth, width: pixel(path.end) - pixel(path.begin), path,
			text: () => `${name}: ${short(path.instructions)} instructions (${short(100 * path.instructions / all)}%)${time}` }, path.index, name);
	}
}

function showFunctions(trace, order) {
	const timed = trace.time_unit !== "instructions";
	const columns = { name: "function", image: "file", calls: "calls", instructions: "own instructions", total_instructions: "total instructions",
		...(timed && { time: "own time", total_time: "total time" }),
		...(trace.knows_off && { untraced_time: "untraced", off_cpu_time: "off the CPU", held_time: "of that, held by cst" }),
		...(timed && { elapsed: "elapsed" }) };
	const wanted = byId("search").value.toLowerCase();
	const rows = trace.functions.filter(row => row.name.toLowerCase().includes(wanted)).sort((a, b) =>
		typeof a[order] === "string" ? a[order].localeCompare(b[order]) : b[order] - a[order]);
	const table = byId("functions");

	table.replaceChildren();
	const heading = add(table, "tr");

	for (const [key, title] of Object.entries(columns))
		add(heading, "th", title + (key === order ? " ▾" : ""), { onclick: () => showFunctions(trace, key) });
	for (const row of rows.slice(0, trace.tableRows)) {
		const line = add(table, "tr");

		for (const key of Object.keys(columns))
			add(line, "td", /time|elapsed/.test(key) ? duration(trace, row[key], row.resolution) : key === "image" ? row.image.split("/").pop() : short(row[key]),
				typeof row[key] === "string" ? { title: row[key] } : {});
	}
	byId("more").hidden = rows.length <= trace.tableRows;
	byId("more").textContent = `More of the ${short(rows.length)}`;
	byId("more").onclick = () => {
		trace.tableRows *= 5;
		showFunctions(trace, order);
	};
	byId("search").oninput = () => showFunctions(trace, order);
}

function limits(trace) {
	return [trace.share,
		trace.time_unit !== "ns" && `time is counted in ${trace.time_unit}`,
		trace.shortest && `the timeline leaves out calls shorter than ${duration(trace, trace.shortest)}`,
		trace.marks_left_out && `it leaves out the last ${short(trace.marks_left_out)} markers and gaps`,
		trace.lanes.length > MAX_LANES && `it shows ${MAX_LANES} of ${trace.lanes.length} threads, and --pid chooses others`,
		trace.lanes.some(lane => lane.rows.length === MAX_DEPTH) && `calls are drawn ${MAX_DEPTH} deep`,
	].filter(Boolean).join("; ");
}

function showTrace(model) {
	const trace = model.trace;
	const paths = flamePaths(trace);
	const draw = () => {
		drawTimeline(model);
		drawFlame(trace, paths);
	};

	trace.tableRows = TABLE_ROWS;
	byId("share").textContent = `${limits(trace)}.`;
	showFunctions(trace, "instructions");
	draw();
	addEventListener("resize", draw);
	listenToTimeline(model);
	byId("flame").onpointermove = event => byId("path").textContent = boxAt(event)?.text() ?? "";
	byId("flame").onclick = event => drawFlame(trace, paths, boxAt(event)?.path);
	byId("flame").ondblclick = () => drawFlame(trace, paths);
}
