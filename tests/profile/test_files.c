#include <math.h>

#include "profile/stack_table.h"
#include "support/check.h"

/* Written by the first release. It must never be replaced. */
#define VERSION_1 "profile/fuzz/stored-profile/version-1"
/* The first with stacks. It must never be replaced either. */
#define VERSION_2 "profile/fuzz/stored-profile/version-2"
/* The same profile with the homes of its frames. */
#define VERSION_3 "profile/fuzz/stored-profile/version-3"

static GBytes *load(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    assert_non_null(file);
    return g_mapped_file_get_bytes(file);
}

static void check_sorter(const LntProfile *profile)
{
    assert_non_null(profile);
    assert_string_equal(lnt_profile_event(profile, 0)->name, "cpu-clock:u");
    assert_near(lnt_profile_event(profile, 0)->total.samples, 546, 0);
    const LntFunction *scan = profile->functions->pdata[1];
    assert_string_equal(scan->symbol, "scan");
    assert_string_equal(scan->dso->path, "/opt/bench/sorter");
    assert_near(lnt_function_tally(scan, 0).count, 507 * 250000.0, 0);
    assert_near(lnt_function_tally(scan, 0).variance, 507 * 250000.0 * 250000.0, 0);
    const LntInstruction *last = &g_array_index(scan->code, LntInstruction, scan->code->len - 1);
    assert_int_equal(last->address, 0x1272);
    assert_string_equal(last->text, "ret");
    LntTally hits = {0};
    for (guint i = 0; i < scan->hits->len; i++)
        lnt_tally_add(&hits, g_array_index(scan->hits, LntHit, i).tally);
    assert_near(hits.samples, 507, 0);
}

static void test_version_1_is_read_and_stored_again(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) profile = lnt_profile_read(VERSION_1, NULL);
    check_sorter(profile);
    g_autoptr(GBytes) packed = lnt_profile_pack(profile);
    g_autoptr(LntProfile) copy = lnt_profile_from_bytes(packed, "copy", NULL);
    check_sorter(copy);
}

static void check_stacks(const char *path)
{
    g_autoptr(LntProfile) profile = lnt_profile_read(path, NULL);
    const LntStacks *stacks = lnt_profile_stacks(profile);
    assert_true(stacks->has_call_chains && stacks->has_lines);
    assert_int_equal(stacks->n_recordings, 2);
    const LntStack *stack = &g_array_index(stacks->all, LntStack, 0);
    assert_int_equal(stack->depth, 3);
    assert_near(stack->tally.count, 1000, 0);
    assert_true(stack->tally.noise > 0);
    const LntFrame *inner = stack->frames[0], *outer = stack->frames[2];
    assert_string_equal(inner->name, "square");
    assert_string_equal(inner->file, "/opt/bench/sort.c");
    assert_ptr_equal(inner->home, inner->file);
    assert_true(inner->is_inlined && inner->line == 3 && inner->first_line == 2);
    assert_string_equal(inner->function->symbol, "scan");
    assert_true(g_str_equal(outer->name, "main") && outer->line == 6);
}

static void test_later_versions_have_their_stacks(G_GNUC_UNUSED void **state)
{
    check_stacks(VERSION_2);
    check_stacks(VERSION_3);
}

/* One function is called from 30,000 places, of which a third are in `few`. */
static void test_many_stacks_are_sampled_without_bias(G_GNUC_UNUSED void **state)
{
    enum { PLACES = 30000 };
    g_autoptr(LntProfile) profile = lnt_profile_new("many");
    assert_true(lnt_profile_add_event(profile, "cycles", (LntTally){0}, NULL));
    LntFrame leaf = {.function = lnt_profile_add_function(profile, "leaf", "")};
    LntFunction *few = lnt_profile_add_function(profile, "few", "");
    LntFunction *most = lnt_profile_add_function(profile, "most", "");
    for (guint i = 0; i < PLACES; i++) {
        LntFrame caller = {.function = i % 3 ? most : few, .offset = i};
        const LntFrame *frames[] = {lnt_stack_table_frame(profile->recorded, leaf),
                                    lnt_stack_table_frame(profile->recorded, caller)};
        lnt_stack_table_add(profile->recorded, (LntStack){frames, 2, 0, 0, {1, 1, 1, 0}});
    }
    lnt_profile_count_stacks(profile);

    g_autoptr(GBytes) packed = lnt_profile_pack(profile);
    g_autoptr(LntProfile) copy = lnt_profile_from_bytes(packed, "copy", NULL);
    const GArray *stacks = lnt_profile_stacks(copy)->all;
    LntTally all = {0}, from_few = {0};
    LNT_FOR_EACH (const LntStack, stack, stacks) {
        lnt_tally_add(&all, stack->tally);
        if (g_str_equal(stack->frames[1]->name, "few"))
            lnt_tally_add(&from_few, stack->tally);
    }
    assert_in_range(stacks->len, 1000, 4000);
    assert_near(all.count, PLACES, 0);
    assert_near(from_few.count, PLACES / 3.0, 3 * sqrt(from_few.variance));
    assert_true(3 * sqrt(from_few.variance) < PLACES / 20.0);
}

static void test_a_file_that_is_cut_short_is_refused(G_GNUC_UNUSED void **state)
{
    static const char *const paths[] = {VERSION_1, VERSION_2, VERSION_3,
                                        "profile/fuzz/lntprof/file"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GBytes) whole = load(paths[i]);
        for (gsize size = 0; size <= g_bytes_get_size(whole); size++) {
            g_autoptr(GBytes) start = g_bytes_new_from_bytes(whole, 0, size);
            g_autoptr(GError) error = NULL;
            g_autoptr(LntProfile) profile = lnt_profile_from_bytes(start, "start", &error);
            assert_int_equal(error != NULL, size < g_bytes_get_size(whole));
            assert_int_equal(profile == NULL, error != NULL);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_version_1_is_read_and_stored_again),
        cmocka_unit_test(test_later_versions_have_their_stacks),
        cmocka_unit_test(test_many_stacks_are_sampled_without_bias),
        cmocka_unit_test(test_a_file_that_is_cut_short_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
