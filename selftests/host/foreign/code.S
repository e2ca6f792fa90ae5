/* SPDX-License-Identifier: GPL-2.0-only */
/* A64 code for traces that are written by rule: _text calls outer, which calls inner. */
	.macro function name
	.balign 16
	.globl \name
	.type \name, %function
\name:
	.endm

	.text
function _text
	bl outer
	nop
1:	b 1b
	.size _text, . - _text
function outer
	bl inner
	nop
	ret
	.size outer, . - outer
function inner
	nop
	nop
	ret
	.size inner, . - inner
function handler
	nop
	eret
	.size handler, . - handler
#ifdef MODULE
function caller
	bl elsewhere
	ret
	.size caller, . - caller
#endif
