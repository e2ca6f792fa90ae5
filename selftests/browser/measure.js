// SPDX-License-Identifier: GPL-2.0-only
/* Not tests: the benchmark, and the README's picture. Both take page.html. */
"use strict";
const { PLOT } = require("./page.js");

/* From the start of loading to the first drawing; then the frames while a key is held down. */
exports.speed = async page => {
	await page.open("page.html");
	const opened = await page.ask(() => document.body.dataset.readyMs);

	for (const zoom of ["w", "wwwwwwwwww"]) {
		await page.type(zoom);
		const frames = await page.ask(async () => {
			const times = [await new Promise(requestAnimationFrame)];

			for (let i = 0; i < 120; i++) {
				document.body.dispatchEvent(new KeyboardEvent("keydown", { key: i % 2 ? "a" : "d", bubbles: true }));
				times.push(await new Promise(requestAnimationFrame));
			}
			return times.slice(1).map((time, i) => time - times[i]).sort((a, b) => a - b);
		});

		console.log(`opens in ${opened} ms; panning ${(await page.text("#span")).replace(/.*\(|\)/g, "")} of it, ` +
			`a frame takes ${frames[60].toFixed(0)} ms, and 95% at most ${frames[114].toFixed(0)} ms`);
	}
};

exports.picture = async page => {
	await page.open("page.html");
	await page.click("#functions td");
	await page.hover({ x: PLOT.left + 330, y: (await page.box("#graphs")).y });
	await page.photograph("page.png");
};
