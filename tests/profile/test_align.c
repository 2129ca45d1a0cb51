#include "profile/align.h"
#include "support/check.h"

enum { ITEMS = 5000, INSERTED_AT = 100, INSERTED = 300 };

static float gain_of_equals(guint old, guint new, G_GNUC_UNUSED gconstpointer data)
{
    return new == old + (old < INSERTED_AT ? 0 : INSERTED) ? 1 : -1;
}

static void test_an_insertion_unpairs_nothing_else_in_a_long_sequence(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) rows = lnt_align(ITEMS, ITEMS + INSERTED, gain_of_equals, NULL);
    assert_int_equal(rows->len, ITEMS + INSERTED);
    LNT_FOR_EACH (const LntAligned, row, rows) {
        assert_int_equal(row->index[LNT_NEW], row_index);
        assert_true(row->index[LNT_OLD] == LNT_UNPAIRED ||
                    gain_of_equals(row->index[LNT_OLD], row_index, NULL) > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_insertion_unpairs_nothing_else_in_a_long_sequence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
