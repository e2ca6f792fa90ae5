// SPDX-License-Identifier: GPL-2.0-only
/* run.js chromium|firefox SCENARIO...: in the directory that board/page.sh has filled. */
"use strict";
const assert = require("assert/strict");
const { startBrowser } = require("./browser.js");
const { Page } = require("./page.js");

const scenarios = { ...require("./calls.js"), ...require("./buses.js"), ...require("./measure.js") };
const [name, ...wanted] = process.argv.slice(2);

async function main() {
	const browser = await startBrowser(name, wanted.includes("dark"));
	const page = new Page(browser);

	for (const scenario of wanted) {
		try {
			await scenarios[scenario](page);
		} finally {
			assert.deepEqual(browser.errors, []);
		}
	}
}

process.on("SIGTERM", () => process.exit(1));
main().then(() => process.exit(0), error => {
	console.error(error);
	process.exit(1);
});
