/* Apple's property lists as XML, in which LNT wrote its first reports. */
#include <string.h>

#include "ingest/tree.h"
#include "ingest/words.h"

/* It goes through GMarkup rather than libplist, for line numbers and for the limit on nesting. */
typedef struct {
    LntGrower grower;
    GString *text; /* of the element that began last */
    bool in_scalar;
} Plist;

static bool is_container(const char *element)
{
    return strcmp(element, "dict") == 0 || strcmp(element, "array") == 0;
}

static void begin(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                  G_GNUC_UNUSED const char **names, G_GNUC_UNUSED const char **values,
                  gpointer data, GError **error)
{
    Plist *plist = data;
    bool is_root = strcmp(element, "plist") == 0;
    g_string_truncate(plist->text, 0);
    if (plist->in_scalar || (is_root && g_markup_parse_context_get_element_stack(context)->next))
        (void)lnt_fail(error, "<%s> is out of place", element);
    else if (is_container(element))
        lnt_grower_add(&plist->grower,
                       *element == 'd' ? json_object_new_object() : json_object_new_array(), error);
    else if (lnt_word_rank(element, "key string real integer true false date data"))
        plist->in_scalar = true;
    else if (!is_root)
        (void)lnt_fail(error, "<%s> is no part of a plist", element);
}

static void end(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, gpointer data,
                GError **error)
{
    Plist *plist = data;
    char *text = plist->text->str;
    if (is_container(element)) {
        lnt_grower_close(&plist->grower);
    } else if (strcmp(element, "key") == 0) {
        g_free(plist->grower.key);
        plist->grower.key = g_strdup(text);
    } else if (plist->in_scalar) {
        /* Numbers stay text, which the accessors read. */
        const char *value = lnt_word_rank(element, "true false") ? element
                            : strcmp(element, "string") == 0     ? text
                                                                 : g_strstrip(text);
        lnt_grower_add(&plist->grower, json_object_new_string(value), error);
    }
    plist->in_scalar = false;
}

static void add_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                     gpointer data, G_GNUC_UNUSED GError **error)
{
    g_string_append_len(((Plist *)data)->text, text, (gssize)length);
}

json_object *lnt_plist_parse(const char *bytes, size_t length, GError **error)
{
    static const GMarkupParser parser = {
        .start_element = begin, .end_element = end, .text = add_text};
    g_autoptr(GString) text = g_string_new(NULL);
    Plist plist = {.text = text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(
        &parser, G_MARKUP_TREAT_CDATA_AS_TEXT | G_MARKUP_PREFIX_ERROR_POSITION, &plist, NULL);
    bool ok = g_markup_parse_context_parse(context, bytes, (gssize)length, error) &&
              g_markup_parse_context_end_parse(context, error) &&
              (plist.grower.root || lnt_fail(error, "the plist is empty"));
    json_object *tree = ok ? g_steal_pointer(&plist.grower.root) : NULL;
    lnt_grower_clear(&plist.grower);
    return tree;
}
