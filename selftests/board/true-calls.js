// SPDX-License-Identifier: GPL-2.0-only
/*
 * cst decode --calls --json | node true-calls.js LOG MARK [part]
 *
 * Compares a thread's calls with those that the board logged after MARK. If both have the
 * same return address at the same depth for each call, their stacks are equal throughout.
 * With "part", the capture has only some calls and their callees.
 * Prints how many calls there are, how many are long, and the worst error of those in percent.
 */
/* eslint-env node */
"use strict";
const fs = require("fs");
const readline = require("readline");

const LONG_NS = 100000;
const [log, mark, part] = process.argv.slice(2);

function lines(input) {
	return readline.createInterface({ input });
}

/* In a recursion, a tail call of the caller can have the return address of the call that just ended. */
function takesPlaceOf(event, left, caller) {
	return left?.after && left.level === event.depth && left.returns === event.return_address &&
		caller?.returns !== event.return_address;
}

/* Tail calls are part of the call that made them. So is the target that the loader finds. */
async function decoded() {
	const calls = [], open = [];
	let tid, left;

	for await (const line of lines(process.stdin)) {
		const event = JSON.parse(line);

		if (event.type === "enter") {
			const depth = open.length ? open.at(-1).depth : 0;
			let frame = { depth };

			tid = tid ?? event.tid;
			if (event.called && !event.by_jump && (event.return_address || part)) {
				frame = { depth: depth + 1, name: event.function, after: event.return_address?.slice(2), begin: event.time };
				calls.push(frame);
			} else if (event.by_jump && takesPlaceOf(event, left, open.at(-1))) {
				frame = left;
			}
			open.push(Object.assign(frame, { level: event.depth, returns: event.return_address }));
			left = undefined;
		} else if (event.type === "leave") {
			left = open.pop();
			left.end = event.finished ? event.time : undefined;
		}
	}
	return { calls, tid };
}

async function logged(tid) {
	let calls = [], open = [], on = false;

	for await (const line of lines(fs.createReadStream(log))) {
		const [kind, label, thread, time, depth, after] = line.split(" ");

		if (kind === "M")
			on = label === mark;
		if (!on || Number(thread) !== tid)
			continue;
		if (kind === "P")
			[calls, open] = [[], []];
		if (kind === "X")
			open.splice(Number(depth)).forEach(call => call.end = Number(time));
		if (kind === "C") {
			calls.push({ depth: Number(depth), after, begin: Number(time) });
			open.push(calls.at(-1));
		}
	}
	return calls;
}

function fail(text) {
	console.log(text);
	process.exit(1);
}

/* An outermost call of a part is known by its first callee. */
function pair(ours, truth) {
	let at = 0, base = 0;
	const pairs = ours.map((call, i) => {
		if (part && call.depth === 1) {
			if (i && truth[at]?.depth > base + 1)
				fail(`the call of ${ours[i - 1].name} is not the last of its caller`);
			while (at + 1 < truth.length && (truth[at + 1].after !== ours[i + 1]?.after || truth[at + 1].depth <= truth[at].depth))
				at++;
			base = truth[at].depth - 1;
		}
		const real = truth[at++];

		if (real?.depth !== base + call.depth || (real.after !== call.after && !(part && call.depth === 1)))
			fail(`call ${i}: ${JSON.stringify(call)}, but the log has ${JSON.stringify(real)} above depth ${base}`);
		return [call, real];
	});

	if (part ? truth[at]?.depth > base + 1 : at < truth.length)
		fail(`the log has more calls than the ${ours.length} decoded`);
	return pairs;
}

async function main() {
	const { calls, tid } = await decoded();
	const long = pair(calls, await logged(tid)).filter(([, real]) => real.end - real.begin > LONG_NS);
	const errors = long.map(([call, real]) => Math.abs((call.end - call.begin) / (real.end - real.begin) - 1));

	console.log(calls.length, long.length, (100 * errors.reduce((a, b) => Math.max(a, b), 0)).toFixed(3));
}

main();
