// SPDX-License-Identifier: GPL-2.0-only
/* Which code lay at an address, as mappings come and processes fork. */
#include "test.h"

#include "space.h"

static struct image *first, *second;
static struct space parent, child = { .time_ns = 150, .parent = &parent };

static struct image *image_of(const char *name)
{
	struct image *image = image_new(name, "");

	image_add_code(image, 0x400, 0, "0123456789abcdef", 16);
	image_add_symbol(image, "__alias", 0x404, 4, 0);
	image_add_symbol(image, name, 0x404, 100, 1);
	image_finish(image);
	return image;
}

static int set_up(void **state)
{
	first = image_of("first");
	second = image_of("second");
	*vec_push(&parent.mappings) =
		(struct mapping){ 100, 0x7000, 0x1000, 0, first };
	*vec_push(&parent.mappings) =
		(struct mapping){ 200, 0x7000, 0x1000, 0, second };
	return 0;
}

static int tear_down(void **state)
{
	free(parent.mappings.items);
	image_free(first);
	image_free(second);
	return 0;
}

static const char *name_at(const struct space *space, uint64_t begin_ns,
			   uint64_t end_ns, uint64_t address)
{
	struct view view = { .scope.space = space,
			     .scope.begin_ns = begin_ns,
			     .scope.end_ns = end_ns };
	uint64_t offset;
	const struct symbol *symbol = view_symbol(&view, address, &offset);

	return symbol ? symbol->name : "none";
}

static void each_time_has_its_mapping(void **state)
{
	assert_string_equal(name_at(&parent, 0, 50, 0x7004), "none");
	assert_string_equal(name_at(&parent, 50, 150, 0x7004), "first");
	assert_string_equal(name_at(&parent, 250, 300, 0x7004), "second");
}

static void code_replaced_during_a_slice_is_unknown(void **state)
{
	assert_string_equal(name_at(&parent, 150, 250, 0x7004), "none");
}

static void a_child_keeps_what_it_was_forked_with(void **state)
{
	assert_string_equal(name_at(&child, 250, 300, 0x7004), "first");
}

static void code_outside_symbols_goes_to_its_image(void **state)
{
	assert_string_equal(name_at(&parent, 110, 120, 0x7008), "[first]");
	assert_string_equal(name_at(&parent, 110, 120, 0x7010), "none");
}

static void code_that_was_awaited_is_not_in_doubt(void **state)
{
	parent.mappings.items[1].awaited = true;
	assert_string_equal(name_at(&parent, 150, 250, 0x7004), "first");
	assert_string_equal(name_at(&parent, 200, 250, 0x7004), "second");
	parent.mappings.items[1].awaited = false;
}

static void a_patch_changes_its_bytes_and_keeps_the_symbol(void **state)
{
	struct space patched = { .time_ns = 150, .parent = &parent };
	struct view view = { { &patched, NULL, 170, 180 } };
	struct place place;

	*vec_push(&patched.mappings) =
		(struct mapping){ 160, 0x7004, 2, .code = (const uint8_t *)"XY",
				  .is_patch = true };
	assert_true(view_locate(&view, 0x7000, &place));
	assert_int_equal(place.bytes, 4);
	assert_true(view_locate(&view, 0x7005, &place));
	assert_int_equal(*place.code, 'Y');
	assert_int_equal(place.bytes, 1);
	assert_true(view_locate(&view, 0x7006, &place));
	assert_int_equal(*place.code, '6');
	assert_string_equal(name_at(&patched, 170, 180, 0x7004), "first");
	assert_string_equal(name_at(&patched, 155, 180, 0x7004), "none");
	space_release(&patched);
}

static void the_index_agrees_with_a_plain_search(void **state)
{
	struct space indexed = {}, plain;
	struct span span, wide;
	uint64_t address;
	size_t i, count;

	for (i = 0; i < 300; i++)
		*vec_push(&indexed.mappings) =
			(struct mapping){ i, random() % 1000,
					  random() % (i % 10 ? 10 : 300) };
	space_finish(&indexed);
	assert_non_null(indexed.index);
	plain = indexed;
	plain.index = NULL;
	for (i = 0; i < 20000; i++) {
		address = random() % 1400;
		count = random() % 301;
		span = (struct span){ 0, UINT64_MAX };
		wide = span;
		assert_ptr_equal(space_find(&indexed, count, address, &span),
				 space_find(&plain, count, address, &wide));
		assert_in_range(span.first, wide.first, address);
		assert_in_range(span.last, address, wide.last);
	}
	space_release(&indexed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_time_has_its_mapping),
		cmocka_unit_test(code_replaced_during_a_slice_is_unknown),
		cmocka_unit_test(a_child_keeps_what_it_was_forked_with),
		cmocka_unit_test(code_outside_symbols_goes_to_its_image),
		cmocka_unit_test(code_that_was_awaited_is_not_in_doubt),
		cmocka_unit_test(a_patch_changes_its_bytes_and_keeps_the_symbol),
		cmocka_unit_test(the_index_agrees_with_a_plain_search),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
