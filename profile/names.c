#include "profile/names.h"

#include <libiberty/demangle.h>

/* Template arguments and parameters of up to this many bytes are kept in a short name. */
enum { SHORT_LIST = 16 };

bool lnt_symbol_is_mangled(const char *symbol)
{
    return g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "_R");
}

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

char *lnt_symbol_source_name(const char *symbol)
{
    /* A stub such as "memcpy@plt" keeps its ending, since it is not the function itself. */
    const char *at = strchr(symbol, '@');
    g_autofree char *plain = g_strndup(symbol, at ? (size_t)(at - symbol) : strlen(symbol));
    g_autofree char *stem = lnt_symbol_stem(plain);
    g_autofree char *name = cplus_demangle(stem, DMGL_AUTO | DMGL_ANSI);
    if (!name)
        name = lnt_name_without_parameters(stem);
    return g_strconcat(name, g_strcmp0(at, "@plt") == 0 ? at : "", NULL);
}

/* The length of the text at `at` that has brackets which open no list; 0 if there is none. */
static size_t literal_length(const char *at)
{
    static const char *const literals[] = {
        "(anonymous namespace)",
        "operator()",
        "operator<=>",
        "operator<<",
        "operator>>",
        "operator->",
        "operator<",
        "operator>",
        "->",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(literals); i++) {
        if (g_str_has_prefix(at, literals[i]))
            return strlen(literals[i]);
    }
    return 0;
}

/* The bracket that closes the one at `open`; NULL if there is none. */
static const char *list_end(const char *open)
{
    int depth = 0;
    for (const char *at = open; *at; at += MAX(literal_length(at), 1)) {
        if (literal_length(at) > 0)
            continue;
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0)
            return at;
    }
    return NULL;
}

char *lnt_name_short(const char *name)
{
    static const char *const clutter[] = {"__cxx11::", "__1::", "__ndk1::", "_V2::"};
    g_autoptr(GString) full = g_string_new(name);
    for (size_t i = 0; i < G_N_ELEMENTS(clutter); i++) {
        g_autofree char *inner = g_strconcat("::", clutter[i], NULL);
        g_string_replace(full, inner, "::", 0);
    }
    g_string_replace(full, "[abi:cxx11]", "", 0);

    GString *brief = g_string_new(NULL);
    for (const char *at = full->str; *at;) {
        size_t literal = literal_length(at);
        /* Rust's "<T as Trait>::f" starts with a bracket, and that holds the name itself. */
        bool opens = !literal && at > full->str && (*at == '<' || *at == '(');
        const char *end = opens ? list_end(at) : NULL;
        size_t length = end ? (size_t)(end + 1 - at) : MAX(literal, 1);
        if (end && length > SHORT_LIST + 2)
            g_string_append_printf(brief, "%c…%c", *at, *end);
        else
            g_string_append_len(brief, at, (gssize)length);
        at += length;
    }
    return g_string_free(brief, FALSE);
}

char *lnt_event_stem(const char *event)
{
    static const char modifiers[] = "ukhIGHpPSDWebR"; /* from perf-list(1) */
    char *stem = g_strdup(event);
    char *last = strrchr(stem, strchr(stem, '/') ? '/' : ':');
    if (last && last[1 + strspn(last + 1, modifiers)] == '\0')
        last[*last == '/'] = '\0';
    char *terms = strchr(stem, '/');
    /* These terms say how the event is recorded. Any other, as in cpu/event=0x3c/, selects it. */
    if (terms && g_regex_match_simple("^/(period|freq|call-graph|stack-size|max-stack)=", terms,
                                      G_REGEX_RAW, 0))
        *terms = '\0';
    return stem;
}

bool lnt_path_is_library(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_str_has_suffix(name, ".so") || strstr(name, ".so.");
}

/* g_intern_string abandons its table after every 2,048 strings, which LeakSanitizer reports. */
const char *lnt_name_intern(const char *name)
{
    static GMutex lock;
    static GStringChunk *names;
    g_mutex_lock(&lock);
    if (!names)
        names = g_string_chunk_new(1 << 16);
    const char *interned = name ? g_string_chunk_insert_const(names, name) : NULL;
    g_mutex_unlock(&lock);
    return interned;
}
