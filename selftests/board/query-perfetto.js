// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: query-perfetto.js DIRECTORY TRACE QUERY
 *
 * Loads a trace into Perfetto's own trace processor, which is in DIRECTORY, and prints the texts
 * that an SQL query gives. The numbers are those of Perfetto's trace_processor.proto.
 */
/* eslint-env node */
"use strict";

const fs = require("fs");
const vm = require("vm");
const [directory, trace, query] = process.argv.slice(2);

const STREAM_MESSAGE = 1;
const RPC = { request: 2, data: 101, query: 103, appended: 201, result: 203 };
const REQUEST = { append: 1, finalize: 2, query: 3 };
const RESULT = { error: 2, batch: 3, texts: 5 };

function varint(number) {
	return number < 128 ? [number] : [number % 128 + 128, ...varint(Math.floor(number / 128))];
}

function field(number, bytes) {
	return Buffer.concat([Buffer.from([...varint(8 * number + 2), ...varint(bytes.length)]), bytes]);
}

/* Those with this number that hold bytes. */
function fields(message, wanted) {
	const found = [];
	let at = 0;
	const next = () => message[at] < 128 ? message[at++] : message[at++] - 128 + 128 * next();

	while (at < message.length) {
		const key = next(), value = next();

		if (key === 8 * wanted + 2)
			found.push(message.subarray(at, at + value));
		if (key % 8 === 2)
			at += value;
	}
	return found;
}

function ask(port, request, ...rest) {
	const message = Buffer.concat([Buffer.from([8 * RPC.request, request]), ...rest]);

	port.onmessage({ data: field(STREAM_MESSAGE, message) });
}

function run(worker) {
	const replies = [];
	const port = { postMessage: data => replies.push(Buffer.from(data)) };

	worker.onmessage({ data: port });
	ask(port, REQUEST.append, field(RPC.data, fs.readFileSync(trace)));
	ask(port, REQUEST.finalize);
	ask(port, REQUEST.query, field(RPC.query, field(1, Buffer.from(query))));
	for (const result of fields(Buffer.concat(replies), STREAM_MESSAGE).flatMap(reply => fields(reply, RPC.result))) {
		for (const error of fields(result, RESULT.error))
			throw new Error(error);
		for (const texts of fields(result, RESULT.batch).flatMap(batch => fields(batch, RESULT.texts)))
			process.stdout.write(texts.toString().replaceAll("\0", "\n"));
	}
}

/* The bundle is written for a browser's worker. */
Object.assign(global, { self: global, location: { href: "" }, importScripts() {} });
global.XMLHttpRequest = class {
	open(method, name) {
		this.response = fs.readFileSync(`${directory}/${name}`);
	}

	send() {}
};
vm.runInThisContext(fs.readFileSync(`${directory}/engine_bundle.js`, "utf8"));
process.once("beforeExit", () => run(global));
