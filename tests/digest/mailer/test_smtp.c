/* How a server may be talked to. No test here opens a connection. */
#include "digest/mailer/mailer.h"

#include <string.h>

#include "support/check.h"

static void test_tls_is_required_of_other_hosts(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *url;
        curl_usessl tls;
    } cases[] = {
        {"smtp://mail.example.org", CURLUSESSL_ALL},
        {"mail.example.org:587", CURLUSESSL_ALL},
        {"smtp://localhost.example.org", CURLUSESSL_ALL},
        {"smtp://127.0.0.1.example.org", CURLUSESSL_ALL},
        {"smtp://localhost@mail.example.org", CURLUSESSL_ALL},
        {"smtp://192.0.2.1", CURLUSESSL_ALL},
        {"smtp://LOCALHOST:25", CURLUSESSL_TRY},
        {"127.0.0.1:2525", CURLUSESSL_TRY},
        {"smtp://[::1]", CURLUSESSL_TRY},
    };
    g_setenv(LNT_PASSWORD_VARIABLE, "secret", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(LntSmtpServer) server =
            lnt_smtp_server_new(&(LntMessage){.smtp = cases[i].url}, NULL);
        if (!server || server->tls != cases[i].tls)
            fail_msg("%s", cases[i].url);
    }
}

static void test_refusals_never_quote_the_password(G_GNUC_UNUSED void **state)
{
    static const struct {
        LntMessage message;
        const char *cause;
    } cases[] = {
        {{.smtp = "smtp://ann:secret@mail.example.org"}, "holds a password"},
        {{.smtp = "smtp://ann:secret@mail.example.org:port"}, "not the URL"},
        {{.smtp = "https://mail.example.org"}, "not the URL"},
        {{.smtp = "smtp://mail.example.org", .no_tls = true}, "never sent with --no-tls"},
        {{.smtp = "smtp://mail.example.org", .password_file = "/dev/null"}, "holds no password"},
    };
    g_setenv(LNT_PASSWORD_VARIABLE, "secret", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(lnt_smtp_server_new(&cases[i].message, &error));
        assert_non_null(strstr(error->message, cases[i].cause));
        assert_null(strstr(error->message, "secret"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tls_is_required_of_other_hosts),
        cmocka_unit_test(test_refusals_never_quote_the_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
