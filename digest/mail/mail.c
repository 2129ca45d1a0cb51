/* Fits each part of a mail to its size. */
#include "digest/mail/mail.h"

#include "digest/mail/parts.h"
#include "report/escape.h"

enum { TEXT_BYTES = 28000, HTML_BYTES = 66000 };

static const LntMailLimits WIDEST = {.listed = 60, .detailed = 20, .rows = 30};

/* Lists get no shorter than this while a machine's details can be given up instead. */
enum { FEW_ROWS = 3, FEW_LISTED = 10 };

/* At least the size of `text` as quoted-printable with CRLF, in which a line of 76 bytes holds 72
 * or more of its own, and a byte that is not plain ASCII takes three. */
static size_t encoded_size(const GString *text)
{
    enum { LINE = 72, SOFT_BREAK = 3 };
    size_t size = 0;
    for (const char *c = text->str; *c; c++) {
        bool plain = g_ascii_isprint(*c) && *c != '=' && !(*c == ' ' && c[1] == '\n');
        size += plain ? 1 : 3;
    }
    return size + size / LINE * SOFT_BREAK;
}

static LntMailLimits tighter(LntMailLimits limits)
{
    if (limits.rows > FEW_ROWS)
        limits.rows = limits.rows * 3 / 4;
    else if (limits.detailed > (limits.listed > FEW_LISTED ? 1 : 0))
        limits.detailed = limits.detailed * 3 / 4;
    else
        limits.listed = limits.listed * 3 / 4;
    return limits;
}

/* Ends, since a part that lists nothing has only clipped names in it. */
static GString *fit(const LntDigest *digest, LntMailLimits limits, size_t most,
                    void (*write)(const LntDigest *, LntMailLimits, GString *))
{
    GString *part = g_string_new(NULL);
    limits.detailed = lnt_mail_n_detailed(digest, limits.detailed);
    for (;; limits = tighter(limits)) {
        write(digest, limits, g_string_truncate(part, 0));
        if (encoded_size(part) <= most)
            return part;
    }
}

LntMail *lnt_mail_new(const LntDigest *digest)
{
    g_autofree char *subject = lnt_mail_subject(digest);
    GString *line = g_string_new(NULL);
    lnt_escape_terminal(line, subject);
    /* The text report cuts its own lists. */
    LntMailLimits of_text = {.listed = WIDEST.listed, .detailed = WIDEST.detailed};
    LntMail *mail = g_new(LntMail, 1);
    *mail = (LntMail){.subject = g_string_free(line, FALSE),
                      .text = fit(digest, of_text, TEXT_BYTES, lnt_mail_write_text),
                      .html = fit(digest, WIDEST, HTML_BYTES, lnt_mail_write_html)};
    return mail;
}

void lnt_mail_free(LntMail *mail)
{
    if (!mail)
        return;
    g_free(mail->subject);
    g_string_free(mail->text, TRUE);
    g_string_free(mail->html, TRUE);
    g_free(mail);
}
