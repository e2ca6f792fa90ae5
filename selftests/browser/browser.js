// SPDX-License-Identifier: GPL-2.0-only
/* Starts Chromium or Firefox with nothing but local files, and speaks WebDriver BiDi to it. */
"use strict";
const { spawn } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const os = require("os");
const path = require("path");
const WebSocket = require("ws");

const DEADLINE_MS = 90000;

/* Starts a program, and waits for it to print its address. */
function start(command, words, pattern, home) {
	const child = spawn(command, words, { env: { ...process.env, HOME: home, TMPDIR: home }, detached: true });
	let said = "";

	process.on("exit", () => {
		if (child.exitCode === null)
			process.kill(-child.pid, "SIGKILL");
		fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
	});
	return new Promise((resolve, reject) => {
		for (const stream of [child.stdout, child.stderr])
			stream.on("data", data => pattern.test(said += data) && resolve(pattern.exec(said)[1]));
		child.on("error", reject);
		child.on("exit", () => reject(new Error(`${command} has ended: ${said}`)));
	});
}

async function startChromium(home, isDark) {
	const port = await start("chromedriver", ["--port=0"], /started successfully on port (\d+)\./, home);
	const args = ["--headless", "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
		"--host-resolver-rules=MAP * ~NOTFOUND", ...process.getuid() ? [] : ["--no-sandbox"],
		...isDark ? ["--blink-settings=preferredColorScheme=0"] : []];
	const reply = await fetch(`http://127.0.0.1:${port}/session`, { method: "POST",
		body: JSON.stringify({ capabilities: { alwaysMatch: { webSocketUrl: true, "goog:chromeOptions": { args } } } }) });

	return (await reply.json()).value.capabilities.webSocketUrl;
}

async function startFirefox(home, isDark) {
	const preferences = { "network.dns.disabled": true, "layout.css.prefers-color-scheme.content-override": isDark ? 0 : 1 };

	fs.writeFileSync(path.join(home, "user.js"), Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${value});\n`).join(""));
	return `${await start("firefox-esr", ["--headless", "--profile", home, "--remote-debugging-port", "0"], /listening on (ws:\S+)\s/, home)}/session`;
}

/* Returns a function that sends a command to its one tab, and the list of the errors that pages log. */
exports.startBrowser = async (name, isDark) => {
	const home = fs.mkdtempSync(path.join(os.tmpdir(), "browser-"));
	const socket = new WebSocket(await (name === "firefox" ? startFirefox : startChromium)(home, isDark));
	const waiting = [];
	const errors = [];
	const send = (method, params) => new Promise((resolve, reject) => {
		socket.send(JSON.stringify({ id: waiting.push({ resolve, reject }), method, params }));
		setTimeout(reject, DEADLINE_MS, new Error(`no reply to ${method}`));
	});

	socket.on("message", data => {
		const { id, type, result, message, params } = JSON.parse(data);

		if (type === "event" && params.level === "error")
			errors.push(params.text);
		else if (type === "error")
			waiting[id - 1].reject(new Error(message));
		else if (id)
			waiting[id - 1].resolve(result);
	});
	await once(socket, "open");
	if (name === "firefox")
		await send("session.new", { capabilities: {} });
	await send("session.subscribe", { events: ["log.entryAdded"] });
	/* In Firefox's first tab, the address bar keeps the focus. */
	const { context } = await send("browsingContext.create", { type: "tab" });

	return { errors, command: (method, params) => send(method, { ...method === "script.callFunction" ? { target: { context } } : { context }, ...params }) };
};
