#include "digest/mailer/mailer.h"

#include <gmime/gmime.h>
#include <string.h>

#include "support/check.h"

static void test_addresses_are_all_taken_or_refused(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *to, *envelope;
    } cases[] = {
        {"ann@example.org", "ann@example.org"},
        {"root", "root"},
        {" ann@example.org; Bob B. <bob@example.org>, ", "ann@example.org bob@example.org"},
        {"\"Größe, Ann\" <ann@example.org>,bob@example.org", "ann@example.org bob@example.org"},
        {"ann@größe.example", "ann@xn--gre-6ka8i.example"},
        {"ann@example.org bob@example.org", NULL},
        {"ann@example.org\nBcc: bob@example.org", NULL},
        {"ann@, bob@example.org", NULL},
        {"Ann <ann@example.org", NULL},
        {"größe@example.org", NULL},
        {"\xff@example.org", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(LntMime) mime = lnt_mime_new(&(LntMessage){.to = cases[i].to}, NULL);
        g_autofree char *envelope = mime ? g_strjoinv(" ", mime->recipients) : NULL;
        if (g_strcmp0(envelope, cases[i].envelope) != 0)
            fail_msg("'%s' gives '%s'", cases[i].to, envelope ? envelope : "an error");
        assert_true(!mime || g_str_is_ascii(mime->text->str));
    }
}

static void test_no_line_is_a_lone_full_stop(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int width = 0; width < 160; width++)
        g_string_append_printf(text, "%*s.\n", width, "");
    g_autoptr(LntMime) mime = lnt_mime_new(&(LntMessage){.text = text->str}, NULL);
    assert_null(strstr(mime->text->str, "\n.\n"));
}

static void test_a_message_survives_packing(G_GNUC_UNUSED void **state)
{
    LntMessage message = {.to = "ann", .html = "<p>\n", .ca_file = "ca", .no_tls = true}, copy;
    g_autoptr(GBytes) packed = lnt_message_pack(&message);
    assert_true(lnt_message_unpack(packed, &copy, NULL));
    assert_string_equal(copy.html, "<p>\n");
    assert_string_equal(copy.ca_file, "ca");
    assert_null(copy.smtp);
    assert_true(copy.no_tls);

    g_autoptr(GBytes) cut = g_bytes_new_from_bytes(packed, 0, g_bytes_get_size(packed) - 1);
    assert_false(lnt_message_unpack(cut, &copy, NULL));
}

int main(void)
{
    g_mime_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_addresses_are_all_taken_or_refused),
        cmocka_unit_test(test_no_line_is_a_lone_full_stop),
        cmocka_unit_test(test_a_message_survives_packing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
