// SPDX-License-Identifier: GPL-2.0-only
/* Working the page as a user does, with real mouse and key events, and reading what it shows. */
"use strict";
const assert = require("assert/strict");
const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");

const KEYS = { Backspace: "\uE003", Tab: "\uE004", Enter: "\uE006", Shift: "\uE008", Control: "\uE009", Escape: "\uE00C", ArrowRight: "\uE014", ArrowDown: "\uE015" };
/* A laptop's window, and the margins of the plot in it. */
const VIEWPORT = { width: 1280, height: 720 };
const PLOT = { left: 64, right: VIEWPORT.width - 22 };

class Page {
	constructor({ command, errors }) {
		Object.assign(this, { command, errors });
	}

	/* Runs a function in the page. */
	async ask(fn, ...values) {
		const reply = await this.command("script.callFunction", {
			functionDeclaration: `async () => JSON.stringify(await (${fn})(...${JSON.stringify(values)}) ?? null)`, awaitPromise: true,
		});

		if (reply.type !== "success")
			throw new Error(reply.exceptionDetails.text);
		return JSON.parse(reply.result.value);
	}

	/* The tables wait until the span has rested. Timers fire in order, so this one comes after that. */
	settle() {
		return this.ask(async () => {
			await new Promise(requestAnimationFrame);
			await new Promise(resolve => setTimeout(resolve, 120));
			await new Promise(requestAnimationFrame);
			await new Promise(requestAnimationFrame);
		});
	}

	async open(file) {
		await this.command("browsingContext.setViewport", { viewport: VIEWPORT });
		await this.command("browsingContext.navigate", { url: `file://${path.resolve(file)}`, wait: "complete" });
		while (!await this.ask(() => document.body.dataset.readyMs))
			assert.deepEqual(this.errors, []);
		await this.settle();
	}

	async act(source, held) {
		const hold = type => held && this.command("input.performActions", { actions: [{ type: "key", id: "keys", actions: [{ type, value: KEYS[held] }] }] });

		await hold("keyDown");
		await this.command("input.performActions", { actions: [source] });
		await hold("keyUp");
	}

	/* Each step is a place, or "down" or "up". */
	mouse(steps, held) {
		return this.act({ type: "pointer", id: "mouse", actions: steps.map(step => typeof step === "string" ?
			{ type: step === "down" ? "pointerDown" : "pointerUp", button: 0 } : { type: "pointerMove", x: Math.round(step.x), y: Math.round(step.y) }) }, held);
	}

	async drag(from, to, held) {
		await this.mouse([from, "down", { x: (from.x + to.x) / 2, y: to.y }, to, "up"], held);
		await this.settle();
	}

	/* On a place, or on the first element that has this selector and begins with this text. */
	async click(target, text = "") {
		await this.mouse([typeof target === "string" ? await this.box(target, text) : target, "down", "up"]);
		await this.settle();
	}

	async doubleClick(place) {
		await this.mouse([place, "down", "up", "down", "up"]);
		await this.settle();
	}

	async wheel({ x, y }, deltaY, held) {
		await this.act({ type: "wheel", id: "wheel", actions: [{ type: "scroll", x: Math.round(x), y: Math.round(y), deltaX: 0, deltaY }] }, held);
		await this.settle();
	}

	/* Each is the name of a key, or text. */
	type(...keys) {
		return this.typeWith(undefined, ...keys);
	}

	async typeWith(held, ...keys) {
		await this.act({ type: "key", id: "keys", actions: keys.flatMap(key => [...KEYS[key] ?? key])
			.flatMap(value => [{ type: "keyDown", value }, { type: "keyUp", value }]) }, held);
		await this.settle();
	}

	/* The lines of the tooltip there. */
	async hover(place) {
		await this.mouse([place]);
		return this.ask(() => document.getElementById("tip").hidden ? [] : [...document.getElementById("tip").children].map(line => line.textContent));
	}

	/* Its edges, and as x and y its middle. */
	box(selector, text = "") {
		return this.ask((wanted, start) => {
			const { top, bottom, left, right } = [...document.querySelectorAll(wanted)].find(one => one.textContent.startsWith(start)).getBoundingClientRect();

			return { top, bottom, left, right, x: (left + right) / 2, y: (top + bottom) / 2 };
		}, selector, text);
	}

	text(selector) {
		return this.ask(wanted => document.querySelector(wanted).innerText, selector);
	}

	/* The rows that are seen, each by the columns' titles. */
	table(selector) {
		return this.ask(wanted => {
			const titles = [...document.querySelectorAll(`${wanted} th`)].map(cell => cell.textContent);

			return [...document.querySelectorAll(`${wanted} tbody tr`)].map(row => ({
				...Object.fromEntries([...row.cells].map((cell, i) => [titles[i], cell.textContent])), isChosen: row.getAttribute("aria-selected") === "true",
			}));
		}, selector);
	}

	/* That a table needs no scrolling sideways, and the page none at all. */
	async checkFit(selector) {
		assert.deepEqual(await this.ask(wanted => {
			const { scrollWidth, clientWidth } = document.querySelector(`${wanted} .scroller`);

			return [scrollWidth - clientWidth, document.documentElement.scrollHeight - innerHeight];
		}, selector), [0, 0]);
	}

	span() {
		return this.ask(() => ["from", "to"].map(end => Number(document.getElementById("span").dataset[end])));
	}

	async xOf(time) {
		const [from, to] = await this.span();

		return PLOT.left + (time - from) / (to - from) * (PLOT.right - PLOT.left);
	}

	/* Drags over this span. */
	async zoomTo(from, to) {
		const { y } = await this.box("#axis");

		await this.drag({ x: await this.xOf(from), y }, { x: await this.xOf(to), y });
	}

	/* Goes down a column of a pane. Returns the first place whose tooltip begins so, with its lines; or nothing. */
	async find(pane, x, start) {
		const { top, bottom } = await this.box(pane);

		for (let y = top + 3; y < bottom; y += 6) {
			const lines = await this.hover({ x, y });

			if (lines[0]?.startsWith(start))
				return { x, y, lines };
		}
		return undefined;
	}

	/* Red, green and blue of a pane's canvas, at a place in the window. */
	pixel(pane, { x, y }) {
		return this.ask((wanted, left, top) => {
			const canvas = document.querySelector(`${wanted} canvas`);
			const box = canvas.getBoundingClientRect();

			return [...canvas.getContext("2d").getImageData(left - box.left, top - box.top, 1, 1).data];
		}, pane, Math.round(x), Math.round(y));
	}

	async photograph(file) {
		fs.writeFileSync(file, (await this.command("browsingContext.captureScreenshot")).data, "base64");
	}
}

/* What the command prints as JSON. */
function cst(...words) {
	return JSON.parse(execFileSync(process.env.PAGE_CST, [...words, "--json"], { maxBuffer: 1 << 30, stdio: ["ignore", "pipe", "ignore"] }));
}

/* A count as the page shows it, or a time in nanoseconds. */
function shown(text) {
	const [, digits, unit] = /^[~<]?([\d,.]+) ?(\S*)/.exec(text);

	return Number(digits.replace(/,/g, "")) * ({ µs: 1e3, ms: 1e6, s: 1e9, kB: 1e3, MB: 1e6 }[unit] ?? 1);
}

function near(got, wanted, tolerance) {
	if (!(Math.abs(got - wanted) <= tolerance * Math.abs(wanted)))
		throw new Error(`got ${got}, wanted ${wanted} to within ${100 * tolerance}%`);
}

module.exports = { PLOT, Page, VIEWPORT, cst, near, shown };
