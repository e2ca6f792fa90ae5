// SPDX-License-Identifier: GPL-2.0-only
/* Rebuilding a thread's stack from its branches. */
#include "test.h"

#include "thread.h"

enum {
	WORK = 0x1000,
	HANDLER = 0x2000,
	SIGRETURN = 0x3000,
};

struct walk {
	struct thread thread;
	struct view view;
	unsigned int entries;
};

/* Two instructions at @address, the second of which is @branch. */
static void run(struct walk *walk, uint64_t address, enum branch branch)
{
	struct element range = { .address = address,
				 .last = address + 4,
				 .end = address + 8,
				 .branch = branch };

	if (thread_arrive(&walk->thread, &walk->view, address, &(struct ahead){})
		    .entered &&
	    address == WORK)
		walk->entries++;
	thread_leave_range(&walk->thread, &range);
}

static void interrupt(struct walk *walk, uint64_t address)
{
	if (thread_arrive(&walk->thread, &walk->view, address, &(struct ahead){})
		    .entered &&
	    address == WORK)
		walk->entries++;
	thread_take_exception(&walk->thread, address);
	thread_lose_sight(&walk->thread, TRANSFER_HIDDEN);
}

static void handle_signal(struct walk *walk)
{
	run(walk, HANDLER, BRANCH_RETURN);
	run(walk, SIGRETURN, BRANCH_NONE);
	interrupt(walk, SIGRETURN + 8);
}

/* The second handler starts on top of the first one's trampoline. */
static void signal_at_an_entry_within_a_second_handler(void **state)
{
	struct image *image = image_new("program", "");
	struct space space = {};
	struct stack stack = {};
	struct walk walk = {
		.thread = { .stack = &stack, .transfer = TRANSFER_UNKNOWN },
		.view = { .scope.space = &space, .scope.end_ns = UINT64_MAX }
	};
	static const uint8_t code[0x4000];

	image_add_code(image, 0, 0, code, sizeof(code));
	image_add_symbol(image, "work", WORK, 0x100, 0);
	image_add_symbol(image, "handler", HANDLER, 0x100, 0);
	image_add_symbol(image, "sigreturn", SIGRETURN, 0x100, 0);
	image_finish(image);
	*vec_push(&space.mappings) =
		(struct mapping){ 0, 0, sizeof(code), 0, image };

	interrupt(&walk, WORK + 0x40);
	handle_signal(&walk);
	run(&walk, HANDLER, BRANCH_CALL);
	interrupt(&walk, WORK);
	handle_signal(&walk);
	run(&walk, WORK, BRANCH_RETURN);
	assert_int_equal(walk.entries, 1);

	free(stack.frames.items);
	free(space.mappings.items);
	image_free(image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(signal_at_an_entry_within_a_second_handler),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
