#include "support/check.h"

#include "model/order.h"

/* From words such as "abc@5": a revision and, if it has one, its time. */
static LntHistory *history_of(const char *runs)
{
    LntHistory *history = lnt_history_new("m");
    g_auto(GStrv) words = g_strsplit(runs, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "@", 2);
        gint64 time = parts[1] ? g_ascii_strtoll(parts[1], NULL, 10) : LNT_NO_TIME;
        lnt_history_add_batch(history, parts[0], (LntBatch){.time = time, .stored_id = 1});
    }
    return history;
}

static void assert_order(const LntHistory *history, const char *expected, LntOrder order)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (LntPosition i = 0; i < history->runs->len; i++)
        g_string_append_printf(text, i ? " %s" : "%s", lnt_history_revision(history, i));
    assert_string_equal(text->str, expected);
    assert_int_equal(history->order, order);
}

static void test_runs_sort_by_number_then_time_then_arrival(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *arrived, *sorted;
        LntOrder order;
    } cases[] = {
        {"10040@1 9990@2 0", "0 9990 10040", LNT_ORDER_NUMBER},
        {"1.10 1.9 1.9.1 v1", "v1 1.9 1.9.1 1.10", LNT_ORDER_NUMBER},
        {"night10 night9", "night9 night10", LNT_ORDER_NUMBER},
        {"1234567@3 e83c516@1 0d1d7fc@2", "e83c516 0d1d7fc 1234567", LNT_ORDER_TIME},
        {"a222222@1 a111111@2", "a222222 a111111", LNT_ORDER_TIME},
        {"ff 12 ab", "ff 12 ab", LNT_ORDER_ARRIVAL},
        {"cc@3 aa@1 dd bb@2", "aa bb cc dd", LNT_ORDER_ARRIVAL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(LntHistory) history = history_of(cases[i].arrived);
        lnt_history_sort(history, NULL);
        assert_order(history, cases[i].sorted, cases[i].order);
    }
}

static void test_ancestry_overrules_time(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntHistory) history = history_of("bb@1 unknown@2 aa@3 cc@4");
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(ranks, "aa", GUINT_TO_POINTER(1));
    g_hash_table_insert(ranks, "bb", GUINT_TO_POINTER(2));
    g_hash_table_insert(ranks, "cc", GUINT_TO_POINTER(3));
    lnt_history_sort(history, ranks);
    assert_order(history, "aa bb unknown cc", LNT_ORDER_ANCESTRY);
}

static void test_a_hash_may_be_abbreviated_but_a_number_may_not(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntHistory) hashes = history_of("abcd1234 abcd5678");
    lnt_history_sort(hashes, NULL);
    assert_int_equal(lnt_history_resolve(hashes, "abcd5", NULL), 1);
    assert_int_equal(lnt_history_resolve(hashes, "abcd1234ffff", NULL), 0);
    assert_int_equal(lnt_history_resolve(hashes, "abcd", NULL), LNT_NO_POSITION);

    g_autoptr(LntHistory) numbers = history_of("10040 9990");
    lnt_history_sort(numbers, NULL);
    assert_int_equal(lnt_history_resolve(numbers, "1004", NULL), LNT_NO_POSITION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_runs_sort_by_number_then_time_then_arrival),
        cmocka_unit_test(test_ancestry_overrules_time),
        cmocka_unit_test(test_a_hash_may_be_abbreviated_but_a_number_may_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
