#include "profile/formats.h"
#include "profile/stacks.h"
#include "support/check.h"

static LntProfile *parse(const char *text)
{
    LntProfile *profile = lnt_profile_new("text");
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    assert_true(lnt_callgrind_recognise(bytes));
    assert_true(lnt_callgrind_read(bytes, profile, NULL));
    return profile;
}

/* `expected` is a line for each stack, such as "Ir 7 f@a.c:3 main@a.c:9". */
static void check_stacks(const char *text, const char *expected)
{
    g_autoptr(LntProfile) profile = parse(text);
    g_autoptr(GString) actual = g_string_new(NULL);
    const GArray *stacks = lnt_profile_stacks(profile)->all;
    LNT_FOR_EACH (const LntStack, stack, stacks) {
        g_string_append_printf(actual, "%s %g", lnt_profile_event(profile, stack->event)->name,
                               stack->tally.count);
        for (guint i = 0; i < stack->depth; i++) {
            const LntFrame *frame = stack->frames[i];
            g_string_append_printf(actual, " %s@%s:%u", frame->name, frame->file ? frame->file : "",
                                   frame->line);
        }
        g_string_append_c(actual, '\n');
    }
    assert_string_equal(actual->str, expected);
}

static void test_a_leaf_is_divided_among_its_calls(G_GNUC_UNUSED void **state)
{
    check_stacks("events: Ir\nfl=(1) a.c\nfn=(1) main\n5 10\n"
                 "cfn=(2) f\ncalls=1 20\n+1 130\n"
                 "cfi=(2) b.c\ncfn=(3) leaf\ncalls=4 1\n+1 300\n"
                 "fn=(2)\n20 30\ncfi=(2)\ncfn=(3)\ncalls=1 1\n* 100\n"
                 "fl=(2)\nfn=(3)\n1 400\n",
                 "Ir 10 main@a.c:5\n"
                 "Ir 30 f@a.c:20 main@a.c:6\n"
                 "Ir 100 leaf@b.c:1 f@a.c:20 main@a.c:6\n"
                 "Ir 300 leaf@b.c:1 main@a.c:7\n");
}

static void test_a_function_that_calls_others_is_divided_too(G_GNUC_UNUSED void **state)
{
    check_stacks("events: Ir\nfl=a.c\nfn=f\ncfn=both\ncalls=1 1\n1 40\n"
                 "fn=g\ncfn=both\ncalls=1 1\n2 60\n"
                 "fn=both\n3 20\ncfn=leaf\ncalls=2 1\n4 80\nfn=leaf\n5 80\n",
                 "Ir 12 both@a.c:3 g@a.c:2\nIr 8 both@a.c:3 f@a.c:1\n"
                 "Ir 48 leaf@a.c:5 both@a.c:4 g@a.c:2\nIr 32 leaf@a.c:5 both@a.c:4 f@a.c:1\n");
}

static double inclusive_count(LntProfile *profile, const char *name)
{
    double count = 0;
    const GArray *stacks = lnt_profile_stacks(profile)->all;
    LNT_FOR_EACH (const LntStack, stack, stacks) {
        bool has_it = false;
        for (guint i = 0; i < stack->depth; i++)
            has_it |= g_str_equal(stack->frames[i]->name, name);
        count += has_it ? stack->tally.count : 0;
    }
    return count;
}

/* `f` and `g` call each other five levels deep, and each level costs 10. */
static void test_a_recursion_counts_once_for_its_callers(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) profile =
        parse("events: Ir\nfn=main\ncfn=f\ncalls=1 1\n1 50\n"
              "fn=f\n2 10\ncfn=g\ncalls=1 1\n2 40\nfn=g\n3 10\ncfn=f'2\ncalls=1 1\n3 30\n"
              "fn=f'2\n2 20\ncfn=g'2\ncalls=1 1\n2 20\nfn=g'2\n3 10\ncfn=f'2\ncalls=1 1\n3 10\n");
    assert_near(inclusive_count(profile, "main"), 50, 0);
    assert_near(inclusive_count(profile, "f"), 50, 0);
    assert_near(inclusive_count(profile, "g"), 40, 0);
}

/* Each function calls the next from two lines, so there are 2^40 ways to the last. */
static void test_the_number_of_stacks_is_bounded(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new("events: Ir\nfl=a.c\n");
    for (int i = 0; i < 40; i++)
        g_string_append_printf(text,
                               "fn=f%d\ncfn=f%d\ncalls=1 1\n1 3000000000000\n"
                               "calls=1 1\n2 4000000000000\n",
                               i, i + 1);
    g_autoptr(LntProfile) profile = parse(g_string_append(text, "fn=f40\n1 7000000000000\n")->str);
    assert_in_range(lnt_profile_stacks(profile)->all->len, 2, 11000);
    assert_near(inclusive_count(profile, "f0"), 7e12, 0);
}

static void test_parts_positions_and_inlined_files(G_GNUC_UNUSED void **state)
{
    check_stacks("cmd: sh -c one\n  two\npart: 1\npositions: instr line\nevents: Ir Dr\n"
                 "fl=a.c\nfn=f\n0x10 0x9 1\njfi=(7) b.h\njcnd=1/2 +9 70\n* *\n"
                 "fi=(7)\n+4 -2 2 5\nfn=f'2\n+1 9 4\ntotals: 7 5\n"
                 "part: 2\npositions: line\nevents: Dr\nfl=???\nfn=0x0000000000001080\n0 3\n"
                 "totals: 3\n",
                 "Ir 2 f@b.h:7\nIr 5 f@a.c:9\nDr 5 f@b.h:7\nDr 3 [unknown]@:0\n");
}

static void test_a_lifetime_is_part_of_a_name(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) profile = parse("events: Ir\nfn=call::<for<'a> fn(&'a u8)>\n1 2\n"
                                          "fn=call::<for<'a> fn(&'a u8)>'2\n1 3\n"
                                          "fn=call::<for<'a> fn(&'a str)>'main\n1 4\n");
    const LntFunction *const *functions = (const LntFunction *const *)profile->functions->pdata;
    assert_int_equal(profile->functions->len, 2);
    assert_string_equal(functions[0]->symbol, "call::<for<'a> fn(&'a u8)>");
    assert_string_equal(functions[1]->symbol, "call::<for<'a> fn(&'a str)>");
}

static void test_a_file_without_its_last_line_has_a_note(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) cut = parse("cmd: a\nevents: Ir\nsummary: 9\nfn=f\n1 2\n");
    g_autoptr(LntProfile) whole = parse("cmd: a\nevents: Ir\nfn=f\n1 2\nsummary: 2\n");
    assert_int_equal(cut->notes->len, 1);
    assert_int_equal(whole->notes->len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_leaf_is_divided_among_its_calls),
        cmocka_unit_test(test_a_function_that_calls_others_is_divided_too),
        cmocka_unit_test(test_a_recursion_counts_once_for_its_callers),
        cmocka_unit_test(test_the_number_of_stacks_is_bounded),
        cmocka_unit_test(test_parts_positions_and_inlined_files),
        cmocka_unit_test(test_a_lifetime_is_part_of_a_name),
        cmocka_unit_test(test_a_file_without_its_last_line_has_a_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
