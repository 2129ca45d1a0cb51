/* Reads perf.data by running `perf script` and parsing its text. */
#include <sys/stat.h>

#include "profile/code.h"
#include "profile/formats.h"
#include "profile/tool.h"

#define PACKAGE "linux-perf (Ubuntu's linux-tools-generic)"
#define PLACE "ip,sym,symoff,dso"
#define ALL_FIELDS "--fields=event,period," PLACE
/* Without --force, perf refuses a recording that belongs to another user. */
#define SCRIPT "perf", "script", "--force", "--no-inline", "--show-mmap-events", "--no-demangle"

/* A file of this size has about 25,000 samples. From there on, printing fewer fields saves more
 * time than the extra run of `perf evlist` takes. */
enum { LARGE_BYTES = 1 << 20 };

static bool feed(gpointer script, const char *text, size_t length, GError **error)
{
    return lnt_perf_text_feed(script, text, length, error);
}

static GStrv list_build_ids(const char *input, GError **error)
{
    const char *const argv[] = {"perf", "buildid-list", "--force", input, NULL};
    return lnt_tool_lines(argv, PACKAGE, error);
}

/* Completes a profile whose text has been read. `messages` is what `perf script` said. */
static bool finish(LntPerfText *script, LntProfile *profile, const char *messages, GStrv build_ids,
                   GError **error)
{
    if (!lnt_perf_text_finish(script, error))
        return false;
    if (profile->events->len == 0)
        return lnt_fail(error, "it has no samples" LNT_HINT
                               "record for longer, or more often with 'perf record -F'");
    if (strstr(messages, " lost "))
        lnt_profile_note(profile, "perf lost samples while recording, so the counts are too low");
    for (char **line = build_ids; *line; line++) {
        size_t digits = strspn(*line, "0123456789abcdef");
        const char *path = *line + digits + strspn(*line + digits, " ");
        LntDso *dso = g_hash_table_lookup(profile->dsos, path);
        if (dso && !dso->build_id && digits > 2)
            dso->build_id = g_strndup(*line, digits);
    }
    return true;
}

static char *input_option(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return g_strconcat("--input=", absolute, NULL);
}

/* The option that makes `perf script` print no more than `script` needs. Nearly all of the time
 * goes into printing, and most recordings have one event, which `perf evlist` describes:
 *
 *     cpu-clock: type: 1, { sample_period, sample_freq }: 20000, sample_type: IP|TID|TIME, ... */
static const char *choose_fields(const char *path, const char *input, LntPerfText *script)
{
    static const char period_label[] = "sample_freq }: ";
    struct stat file;
    bool large = stat(path, &file) == 0 && file.st_size >= LARGE_BYTES;
    const char *const argv[] = {"perf", "evlist", "--force", "--verbose", input, NULL};
    g_auto(GStrv) lines = large ? lnt_tool_lines(argv, PACKAGE, NULL) : NULL;
    bool one_event = lines && g_strv_length(lines) == 2; /* the second is empty */
    const char *period = one_event ? strstr(lines[0], period_label) : NULL;
    if (!period || strstr(period, "CALLCHAIN"))
        return ALL_FIELDS;
    bool varies = strstr(period, "PERIOD");
    *strstr(lines[0], ": ") = '\0';
    lnt_perf_text_imply(script, lines[0],
                        varies ? 0 : g_ascii_strtod(period + strlen(period_label), NULL));
    return varies ? "--fields=period," PLACE : "--fields=" PLACE;
}

bool lnt_perf_read(const char *path, LntProfile *profile, GError **error)
{
    g_autofree char *input = input_option(path), *messages = NULL;
    g_autoptr(LntPerfText) script = lnt_perf_text_new(profile);
    const char *const argv[] = {SCRIPT, "--header", choose_fields(path, input, script), input,
                                NULL};
    LntProcessOptions options = {.package = PACKAGE, .reader = feed, .reader_data = script};
    g_auto(GStrv) build_ids =
        lnt_tool_run(argv, options, &messages, error) ? list_build_ids(input, error) : NULL;
    return build_ids && finish(script, profile, messages, build_ids, error);
}

/* Deals the text of one recording out to a profile for each child of its first process. */
typedef struct {
    GPtrArray *profiles, *scripts; /* LntProfile, and the LntPerfText of each */
    char *parent;                  /* how a record of a fork names that process */
} Children;

static bool feed_newest(const Children *children, const char *text, const char *end, GError **error)
{
    guint count = children->scripts->len;
    return count == 0 || lnt_perf_text_feed(children->scripts->pdata[count - 1], text,
                                            (size_t)(end - text), error);
}

/* perf prints in the order of time, and a fork as "PERF_RECORD_FORK(4712:4712):(4711:4711)". */
static bool feed_children(gpointer data, const char *text, size_t length, GError **error)
{
    static const char mark[] = "PERF_RECORD_FORK(";
    Children *children = data;
    const char *end = text + length;
    for (const char *fork; (fork = memmem(text, (size_t)(end - text), mark, strlen(mark)));) {
        const char *newline = memchr(fork, '\n', (size_t)(end - fork));
        const char *next = newline ? newline + 1 : end;
        if (!feed_newest(children, text, next, error))
            return false;
        text = next;
        const char *last = memrchr(fork, '(', (size_t)(next - fork));
        g_autofree char *parent = g_strndup(last, (size_t)(next - last));
        children->parent = children->parent ? children->parent : g_strdup(parent);
        if (!g_str_equal(parent, children->parent))
            continue;
        LntProfile *profile = lnt_profile_new("");
        g_ptr_array_add(children->profiles, profile);
        g_ptr_array_add(children->scripts, lnt_perf_text_new(profile));
    }
    return feed_newest(children, text, end, error);
}

GPtrArray *lnt_profile_read_children(const char *path, GError **error)
{
    if (!lnt_perf_forget_inherited_mappings(path, error))
        return NULL;
    g_autoptr(GPtrArray) profiles =
        g_ptr_array_new_with_free_func((GDestroyNotify)lnt_profile_free);
    g_autoptr(GPtrArray) scripts =
        g_ptr_array_new_with_free_func((GDestroyNotify)lnt_perf_text_free);
    Children children = {profiles, scripts, NULL};
    g_autofree char *input = input_option(path), *messages = NULL;
    const char *fields = ALL_FIELDS;
    const char *const argv[] = {SCRIPT, "--show-task-events", fields, input, NULL};
    LntProcessOptions options = {
        .package = PACKAGE, .reader = feed_children, .reader_data = &children};
    g_auto(GStrv) build_ids =
        lnt_tool_run(argv, options, &messages, error) ? list_build_ids(input, error) : NULL;
    g_free(children.parent);
    for (guint i = 0; build_ids && i < profiles->len; i++) {
        if (!finish(scripts->pdata[i], profiles->pdata[i], messages, build_ids, error))
            return NULL;
        lnt_dsos_locate(profiles->pdata[i], path, false);
    }
    return build_ids ? g_steal_pointer(&profiles) : NULL;
}
