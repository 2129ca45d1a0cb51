#include "profile/names.h"

#include <libiberty/demangle.h>
#include <stdbool.h>

/* The length of `text` without the ".123" that it may end in. */
static size_t without_number(const char *text, size_t length)
{
    size_t start = length;
    while (start > 0 && g_ascii_isdigit(text[start - 1]))
        start--;
    return start < length && start > 1 && text[start - 1] == '.' ? start - 1 : length;
}

/* The length of a symbol without its last suffix, if it has one. */
static size_t without_suffix(const char *symbol, size_t length)
{
    /* Most need their number, since "package.part" is a whole name in Go. */
    static const struct {
        const char *word;
        bool numbered;
    } suffixes[] = {
        {".constprop", true}, {".isra", true},  {".part", true},        {".llvm", true},
        {".lto_priv", true},  {".clone", true}, {".specialized", true}, {".__uniq", true},
        {".__part", true},    {".cold", false}, {".localalias", false},
    };
    size_t end = without_number(symbol, length);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        size_t size = strlen(suffixes[i].word);
        if ((end < length || !suffixes[i].numbered) && end > size &&
            memcmp(symbol + end - size, suffixes[i].word, size) == 0)
            return end - size;
    }
    /* LLVM renames a clone, or a static function that clashes, with a bare number. */
    return end < length && !memchr(symbol, '.', end) ? end : length;
}

static size_t stem_length(const char *symbol)
{
    const char *demangled_suffix = strstr(symbol, " [clone .");
    size_t length = demangled_suffix ? (size_t)(demangled_suffix - symbol) : strlen(symbol);
    for (size_t shorter; (shorter = without_suffix(symbol, length)) < length;)
        length = shorter;
    return length;
}

char *lnt_symbol_stem(const char *symbol)
{
    return g_strndup(symbol, stem_length(symbol));
}

char *lnt_symbol_family(const char *symbol)
{
    g_autofree char *stem = lnt_symbol_stem(symbol);
    char *name = cplus_demangle(stem, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    return name ? name : g_steal_pointer(&stem);
}

char *lnt_symbol_name(const char *symbol)
{
    g_autofree char *family = lnt_symbol_family(symbol);
    return g_strconcat(family, symbol + stem_length(symbol), NULL);
}

char *lnt_name_without_parameters(const char *name)
{
    const char *end = strrchr(name, ')');
    /* Only qualifiers follow a list of parameters. */
    if (!end || !strchr(" ", end[1]) || g_str_has_suffix(name, "operator()"))
        return g_strdup(name);
    for (int depth = 0; end > name; end--) {
        depth += (*end == ')') - (*end == '(');
        if (depth == 0)
            return g_strndup(name, (size_t)(end - name));
    }
    return g_strdup(name);
}

char *lnt_event_stem(const char *event)
{
    static const char modifiers[] = "ukhIGHpPSDWebR"; /* from perf-list(1) */
    char *stem = g_strdup(event);
    char *last = strrchr(stem, strchr(stem, '/') ? '/' : ':');
    if (last && last[1 + strspn(last + 1, modifiers)] == '\0')
        last[*last == '/'] = '\0';
    char *terms = strchr(stem, '/');
    if (terms && (g_str_has_prefix(terms, "/period=") || g_str_has_prefix(terms, "/freq=")))
        *terms = '\0';
    return stem;
}
