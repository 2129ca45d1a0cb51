/* Builds one program in several ways with the real compiler, and compares its function `hot`. */
#include "os/folder.h"
#include "os/process.h"
#include "profile/binaries.h"
#include "support/check.h"

static const char SOURCE[] =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
    "#ifdef MOVE\n"
    "int more_data[500] = {1}; char more_zeros[3000];\n"
    "int cold(int n) { __asm__(\".skip 1000\"); return getchar() + puts(\"a new text\") + n; }\n"
    "#endif\n"
    "int table[4] = {1, 2, THIRD, 4}, *pointer = &table[1], counter;\n"
    "__attribute__((noinline)) int HELPER(int n) { return n * counter++; }\n"
    "__attribute__((noinline)) int other(int n) { return n - counter++; }\n"
    "__attribute__((noinline)) double hot(int n, const char *text) {\n"
    "    counter = 7;\n"
    "    switch (n) { case 0: return PARSE(text); case 1: return puts(\"a longer text \" END); "
    "case 2: return "
    "table[n & 3];\n"
    "                 case 3: return CALLEE(n); case 4: return *pointer; case 5: return DRAW() * "
    "STEP; "
    "}\n"
    "    return n * FACTOR;\n"
    "}\n"
    "int main(int n, char **words) { return (int)hot(n, *words); }\n";

static char *build(const char *folder, const char *name, const char *compiler, const char *options)
{
    char *path = g_build_filename(folder, name, NULL);
    g_autofree char *command =
        g_strdup_printf("%s -O2 -w -x c - -o \"$0\" -DTHIRD=3 -DHELPER=helper -DCALLEE=HELPER "
                        "-DPARSE=puts -DSTEP=3 -DFACTOR=1.25 -DEND='\"a\"' -DDRAW=rand %s",
                        compiler, options);
    g_autoptr(GBytes) input = g_bytes_new_static(SOURCE, sizeof SOURCE - 1);
    LntProcessResult result;
    assert_true(lnt_process_run((const char *[]){"sh", "-c", command, path, NULL},
                                &(LntProcessOptions){.input = input, .shares_streams = true},
                                &result, NULL));
    assert_int_equal(result.status, 0);
    return path;
}

typedef struct {
    const char *options;
    LntCodeChange change;
    bool has_same_data;
    bool needs_addresses; /* to be followed, which they are only on x86-64 */
} Case;

static void check(const char *compiler, bool follows_addresses)
{
    static const Case cases[] = {
        {"-DMOVE", LNT_CODE_SAME, true, false},
        {"-DMOVE -DHELPER=renamed", LNT_CODE_SAME, true, false},
        {"-DMOVE -DSTEP=1001", LNT_CODE_CHANGED, true, true},
        {"-DMOVE -DCALLEE=other", LNT_CODE_CHANGED, true, true},
        {"-DMOVE -DPARSE=remove", LNT_CODE_CHANGED, true, true},
        {"-DMOVE -DFACTOR=1.75", LNT_CODE_OTHER_DATA, true, true},
        {"-DMOVE -DEND='\"b\"'", LNT_CODE_OTHER_DATA, true, true},
        {"-DDRAW=getpid", LNT_CODE_CHANGED, true, true}, /* it takes the other's slot */
        {"-DMOVE -DTHIRD=9", LNT_CODE_SAME, false, false},
    };
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *old = build(folder, "old", compiler, "");
    for (const Case *one = cases; one < cases + G_N_ELEMENTS(cases); one++) {
        if (one->needs_addresses && !follows_addresses)
            continue;
        g_autofree char *new = build(folder, "new", compiler, one->options);
        g_autoptr(LntBinaryPair) pair = lnt_binary_pair_new((const char *[]){old, new});
        LntCodeChange change = lnt_binary_pair_compare(pair, LNT_NEW, "hot");
        if (change != one->change || lnt_binary_pair_has_same_data(pair) != one->has_same_data)
            fail_msg("%s %s: the change is %d", compiler, one->options, change);
        assert_int_equal(lnt_binary_pair_compare(pair, LNT_OLD, "helper"), LNT_CODE_SAME);
        assert_int_equal(lnt_binary_pair_compare(pair, LNT_NEW, "cold"),
                         strstr(one->options, "MOVE") ? LNT_CODE_CHANGED : LNT_CODE_UNKNOWN);
        assert_int_equal(lnt_binary_pair_compare(pair, LNT_OLD, "cold"), LNT_CODE_UNKNOWN);
    }
    lnt_folder_remove(folder, NULL);
}

static void test_moves_are_told_from_changes(void **state)
{
    (void)state;
#ifdef __x86_64__
    const bool follows_addresses = true;
#else
    const bool follows_addresses = false;
#endif
    check("cc", follows_addresses);
    check("cc -fno-pie -no-pie", follows_addresses);
}

static void test_aarch64_code_that_moved_is_the_same(void **state)
{
    (void)state;
    g_autofree char *compiler = g_find_program_in_path("aarch64-linux-gnu-gcc");
    if (!compiler)
        skip();
    check(compiler, false);
}

static void test_other_files_are_no_pair(void **state)
{
    (void)state;
    assert_null(lnt_binary_pair_new((const char *[]){"/proc/self/exe", "CMakeLists.txt"}));
    assert_null(lnt_binary_pair_new((const char *[]){"absent", "/proc/self/exe"}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_moves_are_told_from_changes),
        cmocka_unit_test(test_aarch64_code_that_moved_is_the_same),
        cmocka_unit_test(test_other_files_are_no_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
