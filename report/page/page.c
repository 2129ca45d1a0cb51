#include "report/page/page.h"

#include <math.h>

extern const char lnt_asset_page_html[], lnt_asset_page_css[];

enum { SHA256_BYTES = 32 };

static char *join(const char *const *assets)
{
    return assets ? g_strjoinv("\n", (char **)assets) : g_strdup("");
}

/* The Content-Security-Policy source that allows this script alone. */
static char *script_source(const char *script)
{
    if (!*script)
        return g_strdup("'none'");
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)script, -1);
    guint8 sum[SHA256_BYTES];
    gsize length = sizeof sum;
    g_checksum_get_digest(checksum, sum, &length);
    g_autofree char *encoded = g_base64_encode(sum, length);
    return g_strdup_printf("'sha256-%s'", encoded);
}

void lnt_page_begin(GString *out, const LntPage *page)
{
    g_autofree char *script = join(page->scripts);
    g_autofree char *source = script_source(script);
    g_autofree char *extra = join(page->styles);
    g_autofree char *style = g_strconcat(lnt_asset_page_css, extra, NULL);
    g_autoptr(GString) title = g_string_new(NULL);
    lnt_escape_html(title, page->title);

    g_autoptr(GString) head = g_string_new(lnt_asset_page_html);
    g_string_replace(head, "{script}", source, 1);
    g_string_replace(head, "{style}", style, 1);
    g_string_replace(head, "{title}", title->str, 1); /* last, since it may hold any text */
    g_string_append(out, head->str);
}

void lnt_page_end(GString *out, const LntPage *page)
{
    g_autofree char *script = join(page->scripts);
    g_string_append(out, "</main>\n");
    if (*script)
        g_string_append_printf(out, "<script>%s</script>\n", script);
    g_string_append(out, "</body>\n</html>\n");
}

json_object *lnt_page_text(const char *text)
{
    if (!text)
        return NULL;
    g_autoptr(GString) shown = g_string_new(NULL);
    lnt_escape_terminal(shown, text);
    return json_object_new_string(shown->str);
}

json_object *lnt_page_take(char *text)
{
    json_object *shown = lnt_page_text(text);
    g_free(text);
    return shown;
}

json_object *lnt_page_figure(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isfinite(value))
        return NULL;
    return json_object_new_double_s(value, g_ascii_formatd(text, sizeof text, "%.7g", value));
}

json_object *lnt_page_list(json_object *const *items, size_t count)
{
    json_object *list = json_object_new_array_ext((int)count);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(list, items[i]);
    return list;
}

json_object *lnt_page_tone(LntStyle style)
{
    static const char *const classes[] = {
        [LNT_STYLE_PLAIN] = "plain", [LNT_STYLE_STRONG] = "strong", [LNT_STYLE_FAINT] = "faint",
        [LNT_STYLE_BAD] = "bad",     [LNT_STYLE_GOOD] = "good",     [LNT_STYLE_DOUBT] = "doubt"};
    return json_object_new_string(classes[style]);
}

LntJsonStream lnt_page_begin_data(LntOutput *out, const char *id)
{
    g_string_append_printf(out->text, "<script type=\"application/json\" id=\"%s\">", id);
    return (LntJsonStream){.out = out, .is_for_page = true};
}

void lnt_page_end_data(const LntJsonStream *stream)
{
    g_string_append(stream->out->text, "</script>\n");
}

void lnt_page_data(GString *out, const char *id, json_object *data)
{
    LntOutput output = {.text = out};
    LntJsonStream stream = lnt_page_begin_data(&output, id);
    lnt_json_put(&stream, NULL, data);
    lnt_page_end_data(&stream);
}
