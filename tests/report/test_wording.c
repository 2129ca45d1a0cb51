#include "support/check.h"

#include <math.h>

#include "model/text.h"
#include "report/output.h"
#include "report/phrase.h"

static void test_values_have_four_digits_and_a_fitting_unit(G_GNUC_UNUSED void **state)
{
    static const struct {
        double value;
        const char *unit, *text;
    } cases[] = {
        {0.0013024, "s", "1.302 ms"},
        {0.99999, "s", "1.000 s"},
        {1234.6, "s", "1235 s"},
        {41824, "B", "41824 B"},
        {4182400, "B", "4.182 MB"},
        {284490601, NULL, "284.5 M"},
        {0.00096, "s", "960 µs"},
        {0, "s", "0 s"},
        {3, NULL, "3"},
        {NAN, "s", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = lnt_phrase_value(cases[i].value, cases[i].unit);
        assert_string_equal(text, cases[i].text);
    }
}

static void test_users_text_stays_text(G_GNUC_UNUSED void **state)
{
    static const struct {
        void (*escape)(GString *, const char *);
        const char *text, *escaped;
    } cases[] = {
        {lnt_escape_terminal, "größe\n\033[2J", "größe\\n\\x1b[2J"},
        {lnt_escape_terminal, "\xc2\x9b \xff", "\\u009b \\xff"},
        {lnt_escape_html, "</script>\"&", "&lt;/script&gt;&quot;&amp;"},
        {lnt_escape_markdown, "a|b <i> [x](y) @me", "a\\|b &lt;i&gt; \\[x\\](y) @&#8203;me"},
        {lnt_escape_csv, "=1+1", "'=1+1"},
        {lnt_escape_csv, "a,\"b\"", "\"a,\"\"b\"\"\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        cases[i].escape(out, cases[i].text);
        assert_string_equal(out->str, cases[i].escaped);
    }
}

static void test_the_guard_against_formulas_is_undone_exactly(G_GNUC_UNUSED void **state)
{
    static const char *const names[] = {"=1+1", "'=1+1", "''@x", "'quoted'", "'", "-O2", "a=b"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GString) cell = g_string_new(NULL);
        lnt_escape_csv(cell, names[i]);
        assert_string_equal(lnt_formula_unguard(cell->str), names[i]);
    }
}

static LntEntry entry_of(const char *test, LntVerdict verdict, double change, double low,
                         guint32 group)
{
    LntEntry entry = {.test = test, .finding = lnt_finding_new(verdict, 0, 0)};
    entry.finding.figures = (LntFigures){1, 1 + change, change, low, 2 * change - low, NAN, NAN};
    entry.finding.raised = 1;
    entry.finding.group = group;
    return entry;
}

static void test_regressions_rank_by_the_low_end_with_groups_together(G_GNUC_UNUSED void **state)
{
    LntEntry entries[] = {
        entry_of("f", LNT_VERDICT_IMPROVED, -0.5, -0.6, 1),
        entry_of("d", LNT_VERDICT_REGRESSED, 0.5, 0.1, 0),
        entry_of("c", LNT_VERDICT_REGRESSED, 0.03, 0.02, 1),
        entry_of("e", LNT_VERDICT_SUSPECT, 0.9, 0.8, 0),
        entry_of("b", LNT_VERDICT_REGRESSED, 0.21, 0.2, 1),
        entry_of("a", LNT_VERDICT_FAILED, NAN, NAN, 0),
    };
    g_autoptr(GArray) ranked =
        g_array_append_vals(lnt_array_new(LntEntry), entries, G_N_ELEMENTS(entries));
    lnt_entries_rank(ranked, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        assert_int_equal(g_array_index(ranked, LntEntry, i).test[0], 'a' + i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_values_have_four_digits_and_a_fitting_unit),
        cmocka_unit_test(test_users_text_stays_text),
        cmocka_unit_test(test_the_guard_against_formulas_is_undone_exactly),
        cmocka_unit_test(test_regressions_rank_by_the_low_end_with_groups_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
