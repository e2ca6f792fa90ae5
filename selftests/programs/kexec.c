// SPDX-License-Identifier: GPL-2.0-only
/*
 * On a 64-bit virtual board, kexecs into a "kernel" that resets the board. Its
 * argument is the physical address of a page of RAM.
 */
#include <err.h>
#include <linux/kexec.h>
#include <linux/reboot.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <unistd.h>

/* PSCI_0_2_FN_SYSTEM_RESET, as in <linux/psci.h>. */
static const uint32_t code[] = {
	0x52b08000, /* movz w0, #0x8400, lsl #16 */
	0x72800120, /* movk w0, #9 */
	0xd4000003, /* smc #0 */
};

int main(int argc, char **argv)
{
	struct kexec_segment segment = {
		.buf = code,
		.bufsz = sizeof(code),
		.memsz = (size_t)getpagesize(),
	};

	if (argc != 2)
		errx(2, "usage: kexec ADDRESS");
	segment.mem = (void *)strtoul(argv[1], NULL, 16);
	if (syscall(SYS_kexec_load, segment.mem, 1, &segment, KEXEC_ARCH_DEFAULT))
		err(1, "kexec_load");
	sync();
	reboot(LINUX_REBOOT_CMD_KEXEC);
	err(1, "reboot");
}
