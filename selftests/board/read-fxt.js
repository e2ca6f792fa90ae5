// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints each event of a Fuchsia trace as a line of JSON, and fails on what the
 * specification forbids: fuchsia.dev/fuchsia-src/reference/tracing/trace-format
 */
/* eslint-env node */
"use strict";

const assert = require("assert");
const file = require("fs").readFileSync(process.argv[2]);
const strings = new Map([[0, ""]]);
const threads = new Map();
let ticksPerSecond = 1e9;
let at = 0;

const bits = (word, low, high) => Number(BigInt.asUintN(high - low + 1, word >> BigInt(low)));
const word = () => file.readBigUInt64LE((at += 8) - 8);

function text(length) {
	const end = at + length;
	const result = file.toString("utf8", at, end);

	at += Math.ceil(length / 8) * 8;
	assert(file.subarray(end, at).every(byte => !byte), "padding");
	return result;
}

function string(reference) {
	if (reference & 0x8000)
		return text(reference & 0x7fff);
	assert(strings.has(reference), "unknown string");
	return strings.get(reference);
}

function thread(reference) {
	if (!reference)
		return { pid: Number(word()), tid: Number(word()) };
	assert(threads.has(reference), "unknown thread");
	return threads.get(reference);
}

function argument() {
	const start = at;
	const header = word();
	const name = string(bits(header, 16, 31));
	const value = { 4: () => Number(word()), 5: () => file.readDoubleLE((at += 8) - 8), 8: () => Number(word()) }[bits(header, 0, 3)]();

	assert.equal(at - start, 8 * bits(header, 4, 15));
	return [name, value];
}

const argumentList = count => Object.fromEntries(Array.from({ length: count }, argument));

function event(header) {
	const kind = ["instant", "counter", "begin", "end"][bits(header, 16, 19)];
	const record = {
		kind,
		ns: Number(word()) * 1e9 / ticksPerSecond,
		...thread(bits(header, 24, 31)),
		category: string(bits(header, 32, 47)),
		name: string(bits(header, 48, 63)),
		args: argumentList(bits(header, 20, 23)),
	};

	assert(kind, "event type");
	return kind === "counter" ? { ...record, id: Number(word()) } : record;
}

const readers = {
	1: () => void (ticksPerSecond = Number(word())),
	2: header => void strings.set(bits(header, 16, 30), text(bits(header, 32, 46))),
	3: header => void threads.set(bits(header, 16, 23), thread(0)),
	4: event,
	7: header => ({
		kind: { 1: "process", 2: "thread" }[bits(header, 16, 23)],
		koid: Number(word()),
		name: string(bits(header, 24, 39)),
		args: argumentList(bits(header, 40, 43)),
	}),
};

/* Slices nest within their thread, in order of time. */
const stacks = new Map();

function checkSlice({ kind, tid, name, ns }) {
	const stack = stacks.get(tid) ?? { names: [], ns };

	assert(ns >= stack.ns, "time runs backwards");
	stacks.set(tid, { names: stack.names, ns });
	if (kind === "begin")
		stack.names.push(name);
	else
		assert.equal(stack.names.pop(), name);
}

assert.equal(word(), 0x0016547846040010n);
while (at < file.length) {
	const start = at;
	const header = word();
	const record = readers[bits(header, 0, 3)](header);

	assert.equal(at - start, 8 * bits(header, 4, 15));
	if (record?.kind === "begin" || record?.kind === "end")
		checkSlice(record);
	if (record)
		console.log(JSON.stringify(record));
}
assert([...stacks.values()].every(stack => !stack.names.length), "a slice is left open");
