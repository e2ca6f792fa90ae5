// SPDX-License-Identifier: GPL-2.0-only
/* Names as people write them, against symbols as compilers do. c++filt gives each its meaning. */
#include "test.h"

#include "symbol-match.h"

/* shapes::Box<int>::area(int) const */
#define AREA "_ZNK6shapes3BoxIiE4areaEi"
/* void sort<long>(long*, char const*) */
#define SORT "_Z4sortIlEvPT_PKc"
/* greet[abi:cxx11](std::__cxx11::basic_string<char, ...> const&) */
#define GREET \
	"_Z5greetB5cxx11RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

static const struct {
	const char *symbol;
	const char *name;
	bool matches;
} cases[] = {
	{ "scale", "scale", true },
	{ "scale", "scale()", true },
	{ "scale", "::scale", true },
	{ "scale.constprop.0.isra.0", "scale", true },
	{ "scale.part.0", "scale", true },
	{ "scale.cold", "scale", true },
	{ "scale.lto_priv.0", "scale", true },
	{ "scale.constprop.0", "scale.constprop.0", true },
	{ "scale", "scale.constprop.0", false },
	{ "scale@@LIB_2", "scale", true },
	{ "scale@plt", "scale", false },
	{ "scaled", "scale", false },
	{ "scale", "scaled", false },
	{ "main.partition", "main", false },
	{ "main.run", "main.run", true },
	{ AREA, AREA, true },
	{ AREA ".isra.0", "Box::area", true },
	{ AREA, "area", true },
	{ AREA, "shapes::Box<int>::area", true },
	{ AREA, "shapes::Box< int >::area( int ) const", true },
	{ AREA, "Box<int>::area(int)", true },
	{ AREA, "Box<long>::area", false },
	{ AREA, "area(long)", false },
	{ AREA, "area()", false },
	{ AREA, "rea", false },
	{ AREA, "Box", false },
	{ AREA, "::area", false },
	{ SORT, "sort", true },
	{ SORT, "::sort<long>", true },
	{ SORT, "sort(long *, const char *)", true },
	{ SORT, "sort<int>", false },
	{ GREET, "greet(const std::string &)", true },
	{ "_ZN12_GLOBAL__N_14stepEv", "step(void)", true },
	{ "_ZN3BoxC2Ev", "Box::Box", true },
	{ "_ZN3BoxD2Ev", "Box::~Box", true },
	{ "_ZN3BoxD2Ev", "Box", false },
	{ "_ZN3BoxclEi", "Box::operator()", true },
	{ "_ZN3BoxclEi", "operator()(int)", true },
	{ "_ZN3BoxlsEi", "Box::operator<<", true },
	{ "_ZN3BoxrsEi", "Box::operator >> (int)", true },
	{ "_ZN3BoxplEi", "Box::operator-", false },
	{ "_Znwm", "operator new", true },
	{ "_ZThn8_N3Box4areaEv", "area", false },
	{ "_ZZ4mainENKUlvE_clEv", "main", false },
};

static void names_match_their_symbols(void **state)
{
	size_t i, wrong = 0;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		if (symbol_matches(cases[i].symbol, cases[i].name) ==
		    cases[i].matches)
			continue;
		print_message("# %s and %s\n", cases[i].symbol, cases[i].name);
		wrong++;
	}
	assert_int_equal(wrong, 0);
}

static void lists_part_outside_brackets(void **state)
{
	char list[] = "a, map<int, int>::at(int, int),operator<<,b";
	struct names names = {};

	names_split(&names, list);
	assert_int_equal(names.count, 4);
	assert_string_equal(names.items[1], "map<int, int>::at(int, int)");
	assert_string_equal(names.items[2], "operator<<");
	free(names.items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_match_their_symbols),
		cmocka_unit_test(lists_part_outside_brackets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
