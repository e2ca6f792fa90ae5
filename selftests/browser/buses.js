// SPDX-License-Identifier: GPL-2.0-only
/* The page of a bus, alone or with a trace, against "cst bus report" and "cst report". */
"use strict";
const assert = require("assert/strict");
const { PLOT, cst, near, shown } = require("./page.js");

const MS = 1e6;
const RATES = ["--clock", "1GHz", "--timestamp-clock", "1kHz"];

async function valuesAt(page, time) {
	return (await page.hover({ x: await page.xOf(time), y: (await page.box("#graphs")).top + 60 })).slice(1);
}

/* Window 777 of the first probe has 9000 MB/s, and ends at 777 ms. */
exports.peak = async page => {
	await page.open("nine.html");
	assert.equal((await valuesAt(page, 776.5 * MS))[0], "P0: 9,000");
	await page.click("#legend button", "P0");
	await page.zoomTo(770 * MS, 785 * MS);
	for (const [time, isPeak] of [[775.9, false], [776.1, true], [776.9, true], [777.5, false]]) {
		const x = await page.xOf(time * MS);
		const { top } = await page.box("#graphs");
		let highest = top + 18;

		assert.equal((await valuesAt(page, time * MS))[0] === "P0: 9,000", isPeak);
		while ((await page.pixel("#graphs", { x, y: highest })).slice(0, 3).every((part, _, [red]) => Math.abs(part - red) < 40))
			highest++;
		assert.equal(highest < top + 60, isPeak);
	}
	await page.click({ x: await page.xOf(776.5 * MS), y: (await page.box("#graphs")).top + 60 });
	const row = (await page.table("#rows")).find(one => one.isChosen);

	assert.deepEqual([row.Probe, row["Bandwidth (MB/s)"], shown(row.Time)], ["P0", "9,000", 777 * MS]);
};

exports.busGap = async page => {
	await page.open("nine.html");
	await page.zoomTo(480 * MS, 540 * MS);
	const lines = await page.hover({ x: await page.xOf(510 * MS), y: (await page.box("#graphs")).top + 60 });

	assert.equal(lines[0], "Missing: overflow");
	near(shown(lines[1].replace("for about ", "")), 20 * MS, 0.01);
	assert.equal((await valuesAt(page, 530 * MS)).length, 9);
};

exports.probes = async page => {
	const probes = cst("bus", "report", "many.csv", ...RATES).probes.sort((a, b) => b.bytes - a.bytes);

	await page.open("many.html");
	const rows = await page.table("#probes");

	assert.ok(rows.length > 5);
	rows.forEach((row, i) => assert.deepEqual([row.Probe, shown(row["Traffic (bytes)"])], [probes[i].name, probes[i].bytes]));
	assert.deepEqual((await valuesAt(page, 100.5 * MS)).slice(0, 10).map(line => line.split(":")[0]), probes.slice(0, 10).map(probe => probe.name));
	await page.click("#probes td");
	assert.deepEqual((await valuesAt(page, 100.5 * MS)).map(line => line.split(":")[0]), [probes[0].name]);
	await page.click("#tab-rows");
	assert.deepEqual([...new Set((await page.table("#rows")).map(row => row.Probe))], [probes[0].name]);
	assert.match(await page.text("#rows .remark"), new RegExp(`^${probes[0].windows} rows`));
	await page.click("#legend button", "All");
	assert.equal((await valuesAt(page, 100.5 * MS)).pop().startsWith("and 3"), true);
};

exports.hostileProbes = async page => {
	await page.open("hostile-bus.html");
	assert.match(await page.text("#legend"), /<\/script><b>x<\/b>/);
	await valuesAt(page, 5.5 * MS);
	assert.equal(await page.ask(() => document.querySelectorAll("b").length), 0);
};

exports.millionWindows = async page => {
	await page.open("million.html");
	assert.match(await page.text("#rows .remark"), /^999,980 rows/);
	assert.ok(await page.ask(() => document.querySelectorAll("*").length) < 1000);
	assert.equal((await valuesAt(page, 777 * MS + 1000 * MS))[0], "P0: 9,000");
	await page.click("#rows th button", "Bandwidth");
	assert.equal(shown((await page.table("#rows"))[0].Time), 777 * MS);
};

exports.transactions = async page => {
	const all = require("fs").readFileSync("transactions.rows", "utf8").trim().split("\n").map(line => JSON.parse(line)).filter(row => row.address);
	const { address } = all[all.length - 7];

	await page.open("transactions.html");
	await page.checkFit("#rows");
	await page.click("#rows input");
	await page.type(`address = ${address.toUpperCase().replace("X", "x00")}`);
	assert.deepEqual((await page.table("#rows")).map(row => row.Address), all.filter(row => row.address === address).map(row => row.address));
};

exports.together = async page => {
	const report = cst("report", "frames.cst");
	const busiest = report.functions.reduce((a, b) => a.own_bus_bytes >= b.own_bus_bytes ? a : b);
	const { start, elapsed } = cst("calls", "frames.cst", "--function", busiest.name).slowest[0];

	await page.open("frames.html");
	const opening = await page.span();

	near(shown((await page.table("#functions")).find(row => row.Function === busiest.name)["Bus traffic"]), busiest.bus_bytes, 0.006);
	await page.zoomTo(start - elapsed, start + 2 * elapsed);
	const before = await valuesAt(page, start + elapsed / 2);
	const x = await page.xOf(start + elapsed / 2);
	const y = (await page.box("#graphs")).y;

	await page.drag({ x, y }, { x: x - 300, y }, "Shift");
	near(await page.xOf(start + elapsed / 2), x - 300, 0.01);
	assert.deepEqual((await page.hover({ x: x - 300, y })).slice(1), before);
	assert.ok(await page.find("#calls", x - 300, busiest.name));
	await page.doubleClick({ x: PLOT.left + 50, y });
	assert.deepEqual(await page.span(), opening);
};
