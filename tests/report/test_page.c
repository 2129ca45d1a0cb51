#include "support/check.h"

#include <string.h>

#include "report/page/page.h"

static void test_title_and_data_stay_text(void **state)
{
    (void)state;
    const char *hostile = "</script><!--</title>{style}";
    LntPage page = {.title = hostile};
    g_autoptr(json_object) data = json_object_new_string(hostile);
    g_autoptr(GString) out = g_string_new(NULL);
    lnt_page_begin(out, &page);
    lnt_page_data(out, "data", data);
    lnt_page_end(out, &page);

    assert_non_null(strstr(out->str, "<title>&lt;/script&gt;&lt;!--&lt;/title&gt;{style}</title>"));
    assert_non_null(strstr(out->str, ">\"\\u003c/script>\\u003c!--\\u003c/title>{style}\"<"));
    assert_non_null(strstr(out->str, "script-src 'none';"));
}

static void test_policy_names_the_digest_of_the_script(void **state)
{
    (void)state;
    LntPage page = {.title = "", .scripts = (const char *const[]){"abc", NULL}};
    g_autoptr(GString) out = g_string_new(NULL);
    lnt_page_begin(out, &page);
    lnt_page_end(out, &page);
    /* The SHA-256 of "abc" is the first example of FIPS 180. */
    assert_non_null(strstr(out->str, "'sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0='"));
    assert_non_null(strstr(out->str, "<script>abc</script>"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_title_and_data_stay_text),
        cmocka_unit_test(test_policy_names_the_digest_of_the_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
