// SPDX-License-Identifier: GPL-2.0-only
/* The page of a trace, against "cst report", "cst calls" and "cst crash". */
"use strict";
const assert = require("assert/strict");
const { PLOT, VIEWPORT, cst, near, shown } = require("./page.js");

const length = ([from, to]) => to - from;
const rowOf = (report, name) => report.functions.find(row => row.name === name);

exports.table = async page => {
	const report = cst("report", "requests.cst");

	await page.open("requests.html");
	const rows = (await page.table("#functions")).filter(row => !row.Function.endsWith("(inlined)"));

	assert.ok(rows.length > 4);
	await page.checkFit("#functions");
	rows.forEach((row, i) => {
		const { name, calls, instructions, total_instructions: total, elapsed } = report.functions[i];

		assert.deepEqual([row.Function, ...[row.Calls, row["Own instructions"], row["Total instructions"]].map(shown)], [name, calls, instructions, total]);
		if (!/^[~<]/.test(row.Elapsed))
			near(shown(row.Elapsed), elapsed, 0.05);
	});
	await page.click("#functions th button", "Calls");
	assert.equal(shown((await page.table("#functions"))[0].Calls), Math.max(...[...report.functions, ...report.inlined].map(row => row.calls)));
	await page.type("Enter");
	assert.ok(shown((await page.table("#functions"))[0].Calls) <= 1);
	await page.click("#functions input");
	await page.type("calls=3,000 hand");
	assert.deepEqual((await page.table("#functions")).map(row => row.Function), ["handle"]);
};

exports.outlier = async page => {
	const calls = cst("calls", "requests.cst", "--function", "handle");
	const [slowest] = calls.slowest;

	await page.open("requests.html");
	await page.type("/", "handle");
	await page.click("#functions td", "handle");
	const [first] = await page.table("#list-of-calls");

	assert.deepEqual([Number(first.Number), shown(first.Instructions)], [slowest.number, slowest.instructions]);
	near(shown(first.Duration), calls.max, 0.05);
	assert.match(await page.text("#list-of-calls .remark"), /^3,000 calls$/);
	near(shown((await page.text("#ends")).split("max ")[1]), calls.max, 0.05);
	await page.checkFit("#list-of-calls");
	await page.checkFit("#functions");
	await page.click("#spread button:last-child");
	const [from, to] = await page.span();

	assert.ok(from < slowest.start && to > slowest.start + slowest.elapsed && to - from < 1.5 * slowest.elapsed);
	assert.ok(await page.find("#calls", await page.xOf(slowest.start + slowest.elapsed / 2), "rehash"));
	await page.click("#details button", "Callers");
	assert.deepEqual((await page.table("#list-of-callers")).map(row => [row.Caller.split(" ")[0], shown(row.Calls)]),
		cst("report", "requests.cst", "--function", "handle").callers.map(row => [row.name, row.calls]));
	await page.click("#details button", "Callees");
	await page.click("#list-of-callees td", "rehash");
	assert.equal(await page.text("#details h2"), "rehash");
};

exports.span = async page => {
	const [slowest] = cst("calls", "requests.cst", "--function", "handle").slowest;

	await page.open("requests.html");
	await page.zoomTo(slowest.start - slowest.elapsed, slowest.start + slowest.elapsed / 2);
	const [from, to] = (await page.span()).map(time => `${Math.round(time)}ns`);
	const report = cst("report", "requests.cst", "--from", from, "--to", to);
	const rows = await page.table("#functions");

	for (const name of ["handle", "rehash"]) {
		const row = rows.find(one => one.Function === name);

		assert.ok(Math.abs(shown(row.Calls) - rowOf(report, name).calls) <= (name === "handle"));
		near(shown(row.Elapsed), rowOf(report, name).elapsed, 0.05);
		near(shown(row["Total instructions"]), rowOf(report, name).total_instructions, 0.05);
		assert.match(row["Total instructions"], /^~/);
	}
	await page.click("#tab-flame");
	const { lines } = await page.find("#flame .pane", 20, "handle");

	near(shown(lines[1]), rowOf(report, "handle").total_instructions, 0.05);
};

exports.navigation = async page => {
	await page.open("requests.html");
	const opening = await page.span();
	const middle = await page.box("#calls");

	await page.type("ww");
	const zoomed = await page.span();

	near(length(zoomed), length(opening) / 2.25, 1e-6);
	await page.type("d", "ArrowRight");
	near((await page.span())[0] - zoomed[0], 0.3 * length(zoomed), 1e-6);
	await page.type("Backspace");
	assert.deepEqual(await page.span(), zoomed);
	await page.drag(middle, { x: middle.x + 200, y: middle.y }, "Shift");
	near(zoomed[0] - (await page.span())[0], 200 / (PLOT.right - PLOT.left) * length(zoomed), 0.02);
	await page.click("#back");
	await page.wheel({ x: PLOT.left, y: middle.y }, -240, "Control");
	near((await page.span())[0], zoomed[0], 1e-6);
	assert.ok(length(await page.span()) < 0.8 * length(zoomed));
	await page.doubleClick(middle);
	assert.deepEqual(await page.span(), opening);
	await page.type("Escape", "w", "0");
	assert.deepEqual(await page.span(), opening);
};

exports.keyboard = async page => {
	const focused = () => page.ask(() => `${document.activeElement.tagName} ${document.activeElement.textContent}`);

	await page.open("requests.html");
	for (let i = 0; await focused() !== "BUTTON Function"; i++) {
		assert.ok(i < 30);
		await page.type("Tab");
	}
	await page.type("Enter");
	const names = (await page.table("#functions")).map(row => row.Function);

	assert.deepEqual(names, [...names].sort());
	await page.typeWith("Shift", "Tab");
	await page.type("ArrowDown", "Enter");
	assert.equal(await page.text("#details h2"), names[1]);
};

exports.search = async page => {
	const [slowest] = cst("calls", "requests.cst", "--function", "handle").slowest;
	const colourfulness = async place => {
		const parts = (await page.pixel("#calls", place)).slice(0, 3);

		return Math.max(...parts) - Math.min(...parts);
	};

	await page.open("requests.html");
	const x = await page.xOf(slowest.start + 0.9 * slowest.elapsed);
	const places = [await page.find("#calls", x, "rehash"), await page.find("#calls", x, "main")];

	await page.type("/", "REHASH");
	assert.equal(await page.text("#found"), "1 function");
	assert.ok(await colourfulness(places[0]) > 40 && await colourfulness(places[1]) < 15);
	await page.type("Enter");
	assert.match(await page.text("#call"), /instructions/);
	assert.ok(length(await page.span()) < 1.5 * slowest.elapsed);
	await page.type("Escape");
	assert.equal(await page.text("#found"), "");
};

exports.waits = async page => {
	const [slowest] = cst("calls", "sleep.cst", "--function", "handle").slowest;

	await page.open("sleep.html");
	const x = await page.xOf(slowest.start + slowest.elapsed / 2);

	for (const start of ["Waiting in", "handle"])
		near(shown((await page.find("#calls", x, start)).lines.find(line => line.endsWith("off the CPU"))), slowest.off_cpu_time, 0.05);
	await page.type("/", "(inlined)");
	assert.deepEqual((await page.table("#functions")).map(row => row.Function).sort(),
		cst("report", "sleep.cst").inlined.map(row => `${row.name} (inlined)`).sort());
};

exports.gaps = async page => {
	const isRed = ([red, green, blue, alpha]) => alpha && red > 1.5 * green && red > 1.5 * blue;

	for (const [name, x] of [["wrap", PLOT.left + 10], ["full", PLOT.right - 10]]) {
		await page.open(`${name}.html`);
		const gap = await page.find("#calls", x, "Missing");

		assert.deepEqual(gap.lines, [`Missing: ${name}`, cst("report", `${name}.cst`).losses[0].message]);
		assert.ok(isRed(await page.pixel("#calls", { x, y: gap.y + 20 })));
		assert.ok(!await page.find("#calls", VIEWPORT.width / 2, "Missing"));
	}
	const { time } = JSON.parse(require("fs").readFileSync("overflow.gap"));

	await page.open("overflow.html");
	for (const half of [1e5, 3e3])
		await page.zoomTo(time - half, time + half);
	assert.equal((await page.find("#calls", await page.xOf(time) - 1, "Missing")).lines[0], "Missing: overflow");
	await page.click("#alert");
	assert.match(await page.text("#notes"), /Loss \(overflow\)/);
};

exports.crash = async page => {
	const crash = cst("crash", "crash.cst");

	await page.open("crash.html");
	assert.match(await page.text("#crash"), new RegExp(`signal ${crash.signal} .*${crash.address}`));
	assert.deepEqual((await page.text("#backtrace")).split("\n").map(line => line.split(" ")[0]), crash.backtrace.map(frame => frame.function));
	assert.ok(await page.find("#calls", PLOT.right, "Killed by signal"));
};

exports.equalCalls = async page => {
	await page.open("equal.html");
	await page.type("/", "alike");
	await page.click("#functions td", "alike");
	assert.equal(await page.text("#list-of-calls .remark"), "400,000 calls");
	await page.open("excess.html");
	await page.click("#alert");
	const [, leftOut] = /longest 500,000 calls and waits. It leaves out ([\d,]+) calls/.exec(await page.text("#notes"));

	near(shown(leftOut), 200000, 0.03);
	await page.click("#tab-functions");
	await page.type("/", "alike");
	assert.equal((await page.table("#functions"))[0].Calls, "700,000");
	await page.click("#functions td", "alike");
	assert.match(await page.text("#list-of-calls .remark"), /the longest [\d,]+ of 700,000/);
	assert.doesNotMatch(await page.text("#ends"), /median/);
};

exports.depth = async page => {
	await page.open("deep.html");
	const pane = await page.box("#calls");
	const axis = await page.box("#axis");

	await page.type("/", "descend", "Enter");
	await page.wheel(pane, 4000);
	const lines = await page.hover(pane);
	const tip = await page.box("#tip");

	assert.ok(await page.ask(() => document.getElementById("calls").scrollTop) > 200);
	assert.equal(lines[0], "descend");
	assert.ok(Math.abs(tip.top - pane.y) < 30 && Math.abs(tip.left - pane.x) < 30);
	assert.deepEqual(await page.box("#axis"), axis);
	await page.click("#alert");
	assert.match(await page.text("#notes"), /leaves out 1\d\d calls more than 500 deep/);
};

exports.threads = async page => {
	await page.open("threads.html");
	await page.click("#alert");
	assert.match(await page.text("#notes"), /leaves out the last 11 threads; --pid/);
	await page.click("#tab-functions");
	await page.type("/", "labour");
	assert.equal((await page.table("#functions"))[0].Calls, "1,010");
	await page.typeWith("Shift", "Enter");
	assert.ok(await page.find("#calls", VIEWPORT.width / 2, "labour"));
};

exports.hostileCalls = async page => {
	await page.open("hostile.html");
	assert.deepEqual((await page.table("#functions")).map(row => [row.Function, row.Calls]), [["=<b>f</b>", "8"], ["main", "1"]]);
	assert.equal((await page.find("#calls", 200, "=")).lines[1].split(",")[0], "99 instructions");
	await page.click("#functions td", "=");
	assert.equal(await page.ask(() => document.querySelectorAll("b").length), 0);
};

exports.dark = async page => {
	await page.open("requests.html");
	const background = await page.ask(() => getComputedStyle(document.body).backgroundColor.match(/\d+/g).map(Number));
	const box = await page.pixel("#calls", await page.find("#calls", PLOT.right - 100, "main"));

	assert.ok(Math.max(...background, ...box.slice(0, 3)) < 128);
};
