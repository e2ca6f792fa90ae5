/* SPDX-License-Identifier: GPL-2.0-only */
/* The same for a Cortex-M, with a function every 16 bytes. */
	.macro function name
	.balign 16
	.globl \name
	.thumb_func
\name:
	.endm

	.syntax unified
	.thumb
function idle
	nop
	nop
1:	b 1b
function tick
	nop
	bx lr
function uart
	mrs r0, psp
	bx lr
function copy
	nop
	ldm.w r0, {r4-r8}
	.rept 20
	nop
	.endr
1:	b 1b
