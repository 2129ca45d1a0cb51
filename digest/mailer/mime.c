/* Encodes a message as MIME, with GMime, and checks its addresses. */
#include <gmime/gmime.h>

#include "digest/mailer/mailer.h"

#define CHARSET "utf-8"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeMessage, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeMultipart, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimePart, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeStream, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeDataWrapper, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InternetAddressList, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeParserOptions, g_mime_parser_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeFormatOptions, g_mime_format_options_free)

/* One mailbox: an address, or a name and an address in angle brackets. */
#define ADDRESS "[^\\s<>@,;:\"()]+(?:@[^\\s<>@,;:\"()]+)?"
#define NAME "(?:\"[^\"]*\"|[^<>@,;\"])*"
#define MAILBOX "(?:" NAME "<" ADDRESS ">|" ADDRESS ")"

/* Returns NULL unless all of the list is valid. GMime's own parser is made for incoming mail, and
 * would skip a mistyped address without a word. */
static GPtrArray *split_mailboxes(const char *list)
{
    if (!g_utf8_validate(list, -1, NULL) || g_regex_match_simple("[[:cntrl:]]", list, 0, 0))
        return NULL;
    g_autoptr(GRegex) next = g_regex_new("\\G *(" MAILBOX ") *(?:[,;] *|$)", 0, 0, NULL);
    g_autoptr(GPtrArray) mailboxes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    for (g_regex_match(next, list, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_ptr_array_add(mailboxes, g_match_info_fetch(match, 1));
        g_match_info_fetch_pos(match, 0, NULL, &end);
    }
    return list[end] ? NULL : g_steal_pointer(&mailboxes);
}

/* Adds the mailbox to a header, and its bare address to `envelope`. */
static bool add_mailbox(InternetAddressList *header, const char *text, GStrvBuilder *envelope)
{
    g_autoptr(GMimeParserOptions) options = g_mime_parser_options_new();
    g_mime_parser_options_set_allow_addresses_without_domain(options, TRUE);
    g_autoptr(InternetAddressList) parsed = internet_address_list_parse(options, text);
    if (!parsed || internet_address_list_length(parsed) != 1)
        return false;
    InternetAddress *mailbox = internet_address_list_get_address(parsed, 0);
    if (!INTERNET_ADDRESS_IS_MAILBOX(mailbox))
        return false;
    internet_address_set_charset(mailbox, CHARSET);
    internet_address_list_add(header, mailbox);
    const char *address = internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(mailbox));
    g_strv_builder_add(envelope, address);
    return g_str_is_ascii(address);
}

/* Returns the bare addresses. */
static GStrv add_addresses(InternetAddressList *header, const char *list, GError **error)
{
    g_autoptr(GStrvBuilder) envelope = g_strv_builder_new();
    g_autoptr(GPtrArray) mailboxes = split_mailboxes(list);
    bool valid = mailboxes;
    for (guint i = 0; valid && i < mailboxes->len; i++)
        valid = add_mailbox(header, mailboxes->pdata[i], envelope);
    if (!valid)
        return lnt_fail_null(error,
                             "'%s' is not a list of mail addresses" LNT_HINT
                             "write them as 'ann@example.org, Bob <bob@example.org>'",
                             list);
    return g_strv_builder_end(envelope);
}

static char *add_sender(GMimeMessage *document, const char *given, GError **error)
{
    g_autofree char *local =
        g_strdup_printf("lnt-analyze <%s@%s>", g_get_user_name(), g_get_host_name());
    g_auto(GStrv) senders =
        add_addresses(g_mime_message_get_from(document), given ? given : local, error);
    if (senders && g_strv_length(senders) != 1)
        return lnt_fail_null(error, "a mail has one sender, not '%s'", given);
    return senders ? g_strdup(senders[0]) : NULL;
}

static void add_part(GMimeMultipart *body, const char *subtype, const char *text)
{
    g_autoptr(GMimePart) part = g_mime_part_new_with_type("text", subtype);
    g_autoptr(GMimeStream) stream = g_mime_stream_mem_new();
    g_mime_stream_write_string(stream, text ? text : "");
    g_autoptr(GMimeDataWrapper) content =
        g_mime_data_wrapper_new_with_stream(stream, GMIME_CONTENT_ENCODING_DEFAULT);
    g_mime_part_set_content(part, content);
    g_mime_part_set_content_encoding(part, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);
    g_mime_object_set_content_type_parameter(GMIME_OBJECT(part), "charset", CHARSET);
    g_mime_multipart_add(body, GMIME_OBJECT(part));
}

static void fill(GMimeMessage *document, const LntMessage *message)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *id = g_mime_utils_generate_message_id(g_get_host_name());
    /* GMime leaves "=?" as it is, and a reader would decode what follows. A zero-width space
     * keeps it text. */
    g_autoptr(GString) subject = g_string_new(message->subject);
    g_string_replace(subject, "=?", "=\u200b?", 0);
    g_mime_message_set_subject(document, subject->str, CHARSET);
    g_mime_message_set_date(document, now);
    g_mime_message_set_message_id(document, id);
    /* Keeps out-of-office replies away (RFC 3834). */
    g_mime_object_set_header(GMIME_OBJECT(document), "Auto-Submitted", "auto-generated", NULL);

    g_autoptr(GMimeMultipart) body = g_mime_multipart_new_with_subtype("alternative");
    add_part(body, "plain", message->text);
    add_part(body, "html", message->html);
    g_mime_message_set_mime_part(document, GMIME_OBJECT(body));
}

static GString *serialise(GMimeMessage *document, bool for_smtp)
{
    g_autoptr(GMimeFormatOptions) format = g_mime_format_options_new();
    g_mime_format_options_set_newline_format(format, for_smtp ? GMIME_NEWLINE_FORMAT_DOS
                                                              : GMIME_NEWLINE_FORMAT_UNIX);
    g_autofree char *written = g_mime_object_to_string(GMIME_OBJECT(document), format);
    GString *text = g_string_new(written);
    /* A soft line break can leave a full stop alone on its line, where sendmail would stop. */
    g_string_replace(text, "\n.\n", "\n=2E\n", 0);
    return text;
}

LntMime *lnt_mime_new(const LntMessage *message, GError **error)
{
    g_autoptr(LntMime) mime = g_new0(LntMime, 1);
    g_autoptr(GMimeMessage) document = g_mime_message_new(TRUE);
    mime->sender = add_sender(document, message->sender, error);
    if (!mime->sender)
        return NULL;
    mime->recipients =
        add_addresses(g_mime_message_get_to(document), message->to ? message->to : "", error);
    if (!mime->recipients)
        return NULL;
    fill(document, message);
    mime->text = serialise(document, message->smtp);
    return g_steal_pointer(&mime);
}

void lnt_mime_free(LntMime *mime)
{
    if (!mime)
        return;
    g_free(mime->sender);
    g_strfreev(mime->recipients);
    if (mime->text)
        g_string_free(mime->text, TRUE);
    g_free(mime);
}
