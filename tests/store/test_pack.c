#include <math.h>

#include "made.h"
#include "store/pack.h"

enum { SERIES = MADE_TESTS * MADE_METRICS };

static LntUnpacker unpacker(GBytes *bytes)
{
    return lnt_unpacker(g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : "",
                        g_bytes_get_size(bytes));
}

static LntResults *unpack(GBytes *outcomes, GBytes *samples, LntKnownHashes *known)
{
    g_autoptr(LntResults) results = lnt_unpack_samples(unpacker(samples), MADE_TESTS, SERIES);
    bool whole = results && lnt_unpack_outcomes(unpacker(outcomes), known, results);
    return whole ? g_steal_pointer(&results) : NULL;
}

static void test_any_results_come_back_to_the_bit(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(LntKnownHashes) written = lnt_known_hashes_new(MADE_TESTS);
    g_autoptr(LntKnownHashes) read = lnt_known_hashes_new(MADE_TESTS);
    for (int i = 0; i < 3000; i++) {
        g_autoptr(LntResults) results = made_results(random);
        g_autoptr(GBytes) outcomes = lnt_pack_outcomes(results, written);
        g_autoptr(GBytes) samples = lnt_pack_samples(results);
        g_autoptr(LntResults) back = unpack(outcomes, samples, read);
        assert_non_null(back);
        assert_same_results(results, back);
    }
}

static void test_the_bytes_are_those_worked_out_by_hand(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntBuilder) builder = lnt_builder_new();
    lnt_builder_test(builder, 2, LNT_STATUS_FAIL, "9f2c", NULL);
    lnt_builder_samples(builder, 0, (double[]){1.3, 1.28}, 2, false);
    g_autoptr(GPtrArray) layers = lnt_builder_finish(builder);
    g_autoptr(LntKnownHashes) known = lnt_known_hashes_new(MADE_TESTS);
    g_autoptr(GBytes) first = lnt_pack_outcomes(layers->pdata[0], known);
    g_autoptr(GBytes) second = lnt_pack_outcomes(layers->pdata[0], known);
    g_autoptr(GBytes) samples = lnt_pack_samples(layers->pdata[0]);

    g_autoptr(GBytes) with_hash = g_bytes_new("\x49\x02\x04\x9f\x2c", 5);
    g_autoptr(GBytes) without_hash = g_bytes_new("\x45\x02", 2);
    /* Three counts; a shape and the exponent -2; the shape; 130; 2 less. */
    g_autoptr(GBytes) decimals = g_bytes_new("\1\1\2\x9d\0\2\4\x84\2\3", 10);
    assert_true(g_bytes_equal(first, with_hash));
    assert_true(g_bytes_equal(second, without_hash));
    assert_true(g_bytes_equal(samples, decimals));
}

static GBytes *spoil(GBytes *bytes, GRand *random)
{
    gsize size = 0;
    guint8 *copy = g_bytes_unref_to_data(bytes, &size);
    gsize place = (gsize)g_rand_int_range(random, 0, (gint32)size);
    copy[place] = (guint8)g_rand_int(random);
    return g_bytes_new_take(copy, g_rand_int_range(random, 0, 9) ? size : place + 1);
}

/* Checksums come first in a store, so this is the second line of defence. */
static void test_spoilt_bytes_never_give_invalid_results(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int refused = 0;
    for (int i = 0; i < 5000; i++) {
        g_autoptr(LntKnownHashes) known = lnt_known_hashes_new(MADE_TESTS);
        g_autoptr(LntResults) results = made_results(random);
        g_autoptr(GBytes) outcomes = lnt_pack_outcomes(results, known);
        g_autoptr(GBytes) samples = lnt_pack_samples(results);
        GBytes **victim = i % 2 ? &outcomes : &samples;
        *victim = spoil(*victim, random);
        lnt_known_hashes_forget(known);
        g_autoptr(LntResults) back = unpack(outcomes, samples, known);
        refused += !back;
        for (size_t k = 0; back && k < back->n_cells; k++) {
            const LntCell *cell = &back->cells[k];
            assert_true(cell->series < SERIES && (k == 0 || cell->series > cell[-1].series));
            assert_true(back->outcomes[cell->outcome].test < MADE_TESTS);
            assert_true(isfinite(back->samples[cell->first + cell->count - 1]));
        }
    }
    assert_in_range(refused, 1000, 4999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_results_come_back_to_the_bit),
        cmocka_unit_test(test_the_bytes_are_those_worked_out_by_hand),
        cmocka_unit_test(test_spoilt_bytes_never_give_invalid_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
