// SPDX-License-Identifier: MIT
/* Elements. Text from a capture only ever becomes an element's text. */

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 */
export function add(parent, tag, properties) {
	return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/**
 * Shows these lines beside the pointer, inside the window; or with none, hides them.
 * @param {MouseEvent} event
 * @param {import("./types.js").Hit["lines"]} [lines]
 */
export function showTip(event, lines) {
	const tip = byId("tip");
	const distance = 14;

	tip.hidden = !lines;
	tip.replaceChildren();
	for (const line of lines ?? []) {
		const row = add(tip, "div", { textContent: typeof line === "string" ? line : line.text });

		row.style.color = typeof line === "string" ? "" : line.color;
	}
	tip.style.left = tip.style.top = "0";
	const { offsetWidth: width, offsetHeight: height } = tip;
	const x = event.clientX + distance + width > innerWidth ? event.clientX - distance - width : event.clientX + distance;

	tip.style.left = `${Math.max(x, 0)}px`;
	tip.style.top = `${Math.max(Math.min(event.clientY + distance, innerHeight - height), 0)}px`;
}
