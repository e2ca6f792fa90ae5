// SPDX-License-Identifier: MIT
/* The buses: a graph for each metric, and the rows. */
/* global add, byId, lowerBound, short, timeLabel, zoom */
/* exported parseBus, showBus, zoomBus */
"use strict";

const COLORS = ["#1f77b4", "#e6700b", "#2a9134", "#8256b0", "#0f9aa8",
	"#8c564b", "#c2389b", "#6b7280", "#8f8f12", "#b3202c"];
const PAGE_ROWS = 50;
/* A graph gets the least and the greatest value of each of this many spans. */
const BUCKETS = 1000;

/* Keeps the text for the table, and of each probe the columns that are drawn. */
function parseBus(summary, text) {
	let at = text.indexOf("\n") + 1;
	const names = summary.columns.map(column => column.name);
	const [time, probe, gap] = ["time", "probe", "after_gap"].map(name => names.indexOf(name));
	const drawn = names.map((name, i) => i).filter(i => summary.columns[i].graph);
	const series = new Map(summary.probes.map(({ name }, i) => [name, {
		name,
		color: COLORS[i % COLORS.length],
		shown: true,
		times: [],
		gaps: [],
		values: drawn.map(() => []),
	}]));
	const starts = [];
	const times = [];

	while (at < text.length) {
		const end = text.indexOf("\n", at);
		const cells = text.slice(at, end).split("\t");
		const own = series.get(cells[probe]);

		if (cells[gap] === "1" && own.times.length)
			own.gaps.push(own.times.length);
		own.times.push(Number(cells[time]));
		drawn.forEach((column, i) => own.values[i].push(cells[column] === "" ? NaN : Number(cells[column])));
		starts.push(at);
		times.push(Number(cells[time]));
		at = end + 1;
	}
	return { summary, text, starts, times, drawn, gap, series: [...series.values()] };
}

/* The indices of a series in view, and one more at each side. */
function inView(series, [from, to]) {
	return [Math.max(lowerBound(series.times, from) - 1, 0),
		Math.min(lowerBound(series.times, to) + 1, series.times.length)];
}

/* The points to draw. A peak survives however many windows share its pixel. */
function thin(series, values, range) {
	const [first, end] = inView(series, range);
	const step = Math.ceil((end - first) / BUCKETS);
	const points = [];
	let gap = lowerBound(series.gaps, first + 1);

	for (let at = first; at < end; at += step) {
		let low = -1;
		let high = -1;

		for (let i = at; i < Math.min(at + step, end); i++) {
			if (Number.isNaN(values[i]))
				continue;
			if (low < 0 || values[i] < values[low])
				low = i;
			if (high < 0 || values[i] > values[high])
				high = i;
		}
		if (step === 1 && series.gaps[gap] === at) {
			points.push([(series.times[at - 1] + series.times[at]) / 2, NaN]);
			gap++;
		}
		for (const i of new Set([Math.min(low, high), Math.max(low, high)]))
			if (i >= 0)
				points.push([series.times[i], values[i]]);
	}
	return points;
}

function graphData(model, index, range) {
	const rows = [];

	model.series.forEach((series, column) => {
		for (const [time, value] of series.shown ? thin(series, series.values[index], range) : []) {
			const row = [time, ...model.series.map(() => null)];

			row[column + 1] = value;
			rows.push(row);
		}
	});
	return rows.length ? rows.sort((a, b) => a[0] - b[0]) : [[range[0], ...model.series.map(() => null)]];
}

/* The pixel columns in which something is missing. */
function gapColumns(model, graph, area) {
	const missing = new Uint8Array(Math.ceil(area.w) + 1);
	const [from, to] = graph.xAxisRange();
	const pixel = time => Math.round((time - from) / (to - from) * area.w);
	const mark = (a, b) => {
		if (Math.max(a, b) >= from && Math.min(a, b) <= to)
			missing.fill(1, Math.max(pixel(Math.min(a, b)), 0), pixel(Math.max(a, b)) + 1);
	};

	for (const series of model.series.filter(series => series.shown))
		for (const at of series.gaps)
			mark(series.times[at - 1], series.times[at]);
	return missing;
}

function drawGaps(model, canvas, area, graph) {
	canvas.fillStyle = "rgba(214, 39, 40, .25)";
	gapColumns(model, graph, area).forEach((missing, x) => {
		if (missing)
			canvas.fillRect(Math.round(area.x) + x, area.y, 1, area.h);
	});
}

function showValues(model, time) {
	for (const { index, readout } of model.graphs) {
		readout.replaceChildren();
		if (time === undefined)
			continue;
		add(readout, "span", timeLabel(model, time));
		for (const series of model.series.filter(series => series.shown)) {
			const value = series.values[index][lowerBound(series.times, time)];

			if (Number.isFinite(value))
				add(readout, "span", short(value)).style.color = series.color;
		}
	}
}

function showRows(model, first) {
	const table = byId("rows");
	const count = model.starts.length;

	model.firstRow = Math.max(Math.min(first, count - 1), 0);
	const end = Math.min(model.firstRow + PAGE_ROWS, count);

	table.replaceChildren();
	const heading = add(table, "tr");

	for (const column of model.summary.columns)
		add(heading, "th", column.name, { title: column.meaning });
	for (const start of model.starts.slice(model.firstRow, end)) {
		const cells = model.text.slice(start, model.text.indexOf("\n", start)).split("\t");
		const row = add(table, "tr", undefined, { className: cells[model.gap] === "1" ? "after-gap" : "" });

		/* The first is the time, which needs all its digits. */
		cells.forEach((cell, i) => add(row, "td", i && /^\d+\.\d+$/.test(cell) ? short(Number(cell)) : cell));
	}
	byId("position").textContent = `${short(Math.min(model.firstRow + 1, count))} to ${short(end)} of ${short(count)}`;
	byId("earlier").disabled = !model.firstRow;
	byId("later").disabled = end === count;
}

function addGraph(model, column, index) {
	const heading = add(byId("graphs"), "h2", column.graph, { title: column.meaning });
	const readout = add(heading, "small");
	const box = add(byId("graphs"), "div", undefined, { className: "graph" });
	const graph = new Dygraph(box, graphData(model, index, model.range), {
		labels: ["time", ...model.series.map((series, i) => `s${i}`)],
		colors: model.series.map(series => series.color),
		legend: "never",
		dateWindow: model.range,
		valueRange: [0, null],
		connectSeparatedPoints: true,
		strokeWidth: column.name === "bytecount" ? 0 : 1.2,
		drawPoints: column.name === "bytecount",
		gridLineColor: "#e3e7ec",
		axisLineColor: "#c9d0d8",
		rightGap: 24,
		axes: {
			x: { axisLabelFormatter: time => timeLabel(model, time), pixelsPerLabel: 100, axisLabelWidth: 100 },
			y: { axisLabelFormatter: value => short(value), axisLabelWidth: 76 },
		},
		interactionModel: Object.assign({}, Dygraph.defaultInteractionModel,
			{ dblclick: () => zoom(model, model.whole) }),
		zoomCallback: (from, to) => zoom(model, [from, to]),
		underlayCallback: (canvas, area, self) => drawGaps(model, canvas, area, self),
		highlightCallback: (event, time) => showValues(model, time),
		unhighlightCallback: () => showValues(model),
	});

	model.graphs.push({ graph, index, readout });
}

function showLegend(model) {
	for (const series of model.series) {
		const label = add(byId("legend"), "label");
		const box = add(label, "input", undefined, { type: "checkbox", checked: true });

		label.style.color = series.color;
		box.style.accentColor = series.color;
		label.append(series.name);
		box.onchange = () => {
			series.shown = box.checked;
			zoom(model, model.range);
		};
	}
}

function showSummary(summary) {
	const keys = [...new Set(summary.probes.flatMap(Object.keys))].filter(key =>
		key !== "records" && summary.probes.some(probe => short(probe[key]) !== ""));
	const heading = add(byId("summary"), "tr");

	keys.forEach(key => add(heading, "th", key));
	for (const probe of summary.probes) {
		const row = add(byId("summary"), "tr");

		keys.forEach(key => add(row, "td", key === "share_seen" && probe[key] !== null ?
			`${Math.floor(1000 * probe[key]) / 10}%` : short(probe[key])));
	}
}

function zoomBus(model) {
	const range = model.range;

	for (const { graph, index } of model.graphs)
		graph.updateOptions({ file: graphData(model, index, range), dateWindow: range, valueRange: [0, null] });
	showRows(model, model.times.findIndex(time => time >= range[0]));
}

function showBus(model) {
	showSummary(model.summary);
	showLegend(model);
	model.drawn.forEach((column, index) => {
		if (model.series.some(series => series.values[index].some(value => !Number.isNaN(value))))
			addGraph(model, model.summary.columns[column], index);
	});
	byId("earlier").onclick = () => showRows(model, model.firstRow - PAGE_ROWS);
	byId("later").onclick = () => showRows(model, model.firstRow + PAGE_ROWS);
	showRows(model, model.times.findIndex(time => time >= model.range[0]));
}
