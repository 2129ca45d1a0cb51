#include "profile/names.h"
#include "support/check.h"

typedef struct {
    const char *given, *expected;
} Case;

static void check(char *(*function)(const char *), const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *actual = function(cases[i].given);
        assert_string_equal(actual, cases[i].expected);
    }
}

static void test_a_family_drops_suffixes_and_demangles(G_GNUC_UNUSED void **state)
{
    static const Case cases[] = {
        {"f.constprop.0", "f"},
        {"f.isra.0.constprop.12.cold", "f"},
        {"f.llvm.8817264546332525", "f"},
        {"f.__uniq.123.llvm.4", "f"},
        {"f.cold.1", "f"},
        {"f.17", "f"},
        {"_ZN2ns4scanEPKci.part.0", "ns::scan(char const*, int)"},
        {"_Z3maxIiET_S0_S0_", "max<int>(int, int)"},
        {"ns::f(int) [clone .isra.0] [clone .cold]", "ns::f(int)"},
        {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.7", "core::fmt::write"},
        {"multipart.part", "multipart.part"},
        {"main.run.func1.2", "main.run.func1.2"},
        {"i", "i"}, /* which is also how int is mangled */
        {".cold", ".cold"},
        {"", ""},
    };
    check(lnt_symbol_family, cases, G_N_ELEMENTS(cases));
    check(lnt_symbol_name, &(Case){"_Z1fi.isra.0", "f(int).isra.0"}, 1);
}

static void test_only_parameters_are_dropped(G_GNUC_UNUSED void **state)
{
    static const Case cases[] = {
        {"ns::f(void (*)(int), int) const", "ns::f"},
        {"A::operator()(int)", "A::operator()"},
        {"A::operator()", "A::operator()"},
        {"(anonymous namespace)::f", "(anonymous namespace)::f"},
        {"main.(*T).run", "main.(*T).run"},
    };
    check(lnt_name_without_parameters, cases, G_N_ELEMENTS(cases));
}

static void test_a_source_name_has_no_parameters_or_version(G_GNUC_UNUSED void **state)
{
    static const Case cases[] = {
        {"_Z3maxIiET_S0_S0_.isra.0", "max<int>"},    {"_ZNK1AclEi", "A::operator()"},
        {"ns::f(int) const [clone .cold]", "ns::f"}, {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_Znwm@plt", "operator new@plt"},
    };
    check(lnt_symbol_source_name, cases, G_N_ELEMENTS(cases));
}

static void test_only_long_lists_are_shortened(G_GNUC_UNUSED void **state)
{
    static const Case cases[] = {
        {"std::__1::vector<int, std::__1::allocator<int> >::push_back(int const&)",
         "std::vector<…>::push_back(int const&)"},
        {"ns::Table<int>::find(char const*, unsigned long) const", "ns::Table<int>::find(…) const"},
        {"(anonymous namespace)::f[abi:cxx11]", "(anonymous namespace)::f"},
        {"std::operator<< <std::char_traits<char> >", "std::operator<< <…>"},
        {"call<&Pointer::operator->, 12>::run", "call<…>::run"},
        {"<alloc::vec::Vec<T> as Drop>::drop", "<alloc::vec::Vec<T> as Drop>::drop"},
        {"cut<short, and never closed again", "cut<short, and never closed again"},
    };
    check(lnt_name_short, cases, G_N_ELEMENTS(cases));
}

static void test_an_event_drops_modifiers(G_GNUC_UNUSED void **state)
{
    static const Case cases[] = {
        {"cycles:ppp", "cycles"},
        {"cpu-clock/freq=99/u", "cpu-clock"},
        {"cpu-clock/call-graph=fp/", "cpu-clock"},
        {"cpu/event=0x3c/u", "cpu/event=0x3c/"},
        {"sched:sched_switch", "sched:sched_switch"},
    };
    check(lnt_event_stem, cases, G_N_ELEMENTS(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_family_drops_suffixes_and_demangles),
        cmocka_unit_test(test_only_parameters_are_dropped),
        cmocka_unit_test(test_a_source_name_has_no_parameters_or_version),
        cmocka_unit_test(test_only_long_lists_are_shortened),
        cmocka_unit_test(test_an_event_drops_modifiers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
