// SPDX-License-Identifier: MIT
/* What html.c and html-trace.c write, and the types that several modules share. */

/** @typedef {[number, number]} Span A time span, in the unit of the page's axis. */
/** @typedef {{ cause: string, message: string, probe?: string, from?: ?number, to?: ?number }} Loss */

/**
 * A row of "cst report --json". The page's own sums say which figures are estimates.
 * @typedef {{
 *   name: string, image: string, inlined?: boolean, calls: number, instructions: number,
 *   total_instructions: number, time: number, total_time: number, elapsed: number,
 *   untraced_time: ?number, off_cpu_time: ?number, held_time: ?number, resolution: ?number,
 *   bus_bytes?: number, is_cut?: boolean
 * }} Totals
 */

/** @typedef {{ function: ?string, inlined: boolean, file: ?string, line: ?number, text?: ?string }} Place */
/**
 * @typedef {{
 *   signal: ?number, signal_name?: string, address: ?string, pid: number, tid: number,
 *   reaches_death: boolean, backtrace: Place[], lines: Place[]
 * }} Crash
 */

/**
 * The flame and the callees are groups of five numbers: a depth or a caller, a function, and its
 * calls, instructions and elapsed time. The flame is in preorder.
 * @typedef {{
 *   functions: Totals[], inlined: Totals[], time_unit: string, stalling: boolean, losses: Loss[],
 *   partial: ?string, share: string, knows_off: boolean, is_part: boolean, begins_late: boolean,
 *   has_end: boolean, bus_subject: ?string, nr_spans: number, flame: number[], callees: number[],
 *   left_out: { short: number, shortest: number, most_spans: number, deep: number,
 *               most_depth: number, lanes: number, marks: number, merges_paths: boolean },
 *   lanes: { name: ?string, program: ?string, tid: number }[],
 *   markers: { lane: number, time: number, value: string }[],
 *   gaps: { lane: number, from: number, to?: number, cause: ?string }[],
 *   crash: ?Crash
 * }} TraceData
 */

/** @typedef {{ name: string, meaning: string, graph: ?string, label: ?string, unit: ?string }} BusColumn */
/** @typedef {{ name: string, subject: string, window_cycles: ?number, clock_hz: ?number } & Record<string, any>} ProbeTotals */
/** @typedef {{ probes: ProbeTotals[], columns: BusColumn[], in_seconds: boolean, caveats: string[], losses: Loss[] }} BusData */

/** @typedef {{ from: number, to: number, cause: string, text: string }} Gap */
/** @typedef {{ context: CanvasRenderingContext2D, width: number, height: number, color: (name: string) => string }} Painter */

/**
 * What lies under the pointer: the lines of its tooltip, and what a click does.
 * @typedef {{ lines: (string | { text: string, color: string })[], choose?: () => void }} Hit
 */

/**
 * A band of a pane. Positions are from the pane's left edge and the track's top.
 * @typedef {{
 *   height: number,
 *   paint: (painter: Painter, top: number) => void,
 *   hit: (x: number, y: number) => Hit | undefined
 * }} Track
 */

export {};
