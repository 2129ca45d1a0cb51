#include "profile/formats.h"
#include "profile/perf_text.h"
#include "profile/tool.h"

#define PACKAGE "linux-perf"

static bool feed(gpointer script, const char *text, size_t length, GError **error)
{
    return lnt_perf_text_feed(script, text, length, error);
}

static bool read_build_ids(const char *input, LntProfile *profile, GError **error)
{
    const char *const argv[] = {"perf", "buildid-list", "--force", input, NULL};
    g_auto(GStrv) lines = lnt_tool_lines(argv, PACKAGE, error);
    for (char **line = lines; line && *line; line++) {
        size_t digits = strspn(*line, "0123456789abcdef");
        const char *path = *line + digits + strspn(*line + digits, " ");
        LntDso *dso = g_hash_table_lookup(profile->dsos, path);
        if (dso && !dso->build_id && digits > 2)
            dso->build_id = g_strndup(*line, digits);
    }
    return lines;
}

bool lnt_perf_read(const char *path, LntProfile *profile, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *input = g_strconcat("--input=", absolute, NULL);
    /* --force, since a recording that another user made is as good as one's own. */
    const char *const argv[] = {"perf",
                                "script",
                                "--force",
                                "--header",
                                "--hide-call-graph",
                                "--no-demangle",
                                "--fields=event,period,ip,sym,symoff,dso",
                                input,
                                NULL};
    g_autoptr(LntPerfText) script = lnt_perf_text_new(profile);
    g_autofree char *messages = NULL;
    if (!lnt_tool_run(argv, PACKAGE, feed, script, &messages, error) ||
        !lnt_perf_text_finish(script, error))
        return false;
    if (profile->events->len == 0)
        return lnt_fail(error, "it has no samples" LNT_HINT
                               "record for longer, or more often with 'perf record -F'");
    if (strstr(messages, " lost "))
        lnt_profile_note(profile, "perf lost samples while recording, so the counts are too low");
    return read_build_ids(input, profile, error);
}
