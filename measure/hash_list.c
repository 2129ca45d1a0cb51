#include "measure/hash_list.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ingest/ingest.h"
#include "ingest/input.h"

enum { OUR_DIGITS = 64, MOST_MIB = 256 };

typedef struct {
    LntListedFunc found;
    gpointer data;
} Reader;

static bool read_row(const char *const *cells, gpointer data, GError **error)
{
    const Reader *reader = data;
    return *cells[0]
               ? reader->found(&(LntListed){cells[0], cells[1], false, false}, reader->data, error)
               : lnt_fail(error, "the test has no name");
}

static bool read_table(const char *path, Reader *reader, GError **error)
{
    return lnt_ingest_table(path, (const char *[]){"test", "hash", NULL}, 2, read_row, reader,
                            error);
}

/* A pipe cannot be opened a second time, so what it held is put into a file in memory. */
static bool read_piped_table(const GString *text, Reader *reader, GError **error)
{
    int file = memfd_create("hashes", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", file);
    bool done = file >= 0 && write(file, text->str, text->len) == (ssize_t)text->len
                    ? read_table(path, reader, error)
                    : lnt_fail(error, "cannot hold the list of hashes: %s", g_strerror(errno));
    close(file);
    return done;
}

/* A hash and a path, or a test and its hash. A test's name may have spaces in it, and commas within
 * quotes or brackets; any other comma makes a third column, which could be the hash as well. */
static const char LINE[] = "^(?:([[:xdigit:]]{12,})(?:[ \\t][ *]?|[,;])(.+)"
                           "|(?|\"(.+)\"|([^,;\\t]+?|[^,;\\t<(]*[<(].*[>)][^,;\\t]*?))"
                           "(?:\\s*[,;]\\s*|\\s+)\"?([^\\s,;\"]*)\"?)$";
enum { SUM = 1, PATH, TEST, HASH }; /* its groups */

static bool read_lines(const char *text, const Reader *reader, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new(LINE, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool has_header = g_regex_match_simple("\\A.*[\\s,;\"](hash|md5|sha\\d*|checksum)\"?\\r?\\n",
                                           text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    for (guint i = has_header; lines[i]; i++) {
        if (!*g_strstrip(lines[i]))
            continue;
        g_auto(GStrv) parts = g_regex_split(form, lines[i], 0);
        if (!parts || g_strv_length(parts) <= PATH)
            return lnt_fail(error,
                            "line %u: '%.200s' is not a test and its hash" LNT_HINT
                            "give two columns, or a header that names 'test' and 'hash'",
                            i + 1, lines[i]);
        LntListed listed = *parts[SUM] ? (LntListed){parts[PATH], parts[SUM], true,
                                                     strlen(parts[SUM]) == OUR_DIGITS}
                                       : (LntListed){parts[TEST], parts[HASH], false, false};
        if (!reader->found(&listed, reader->data, error))
            return false;
    }
    return true;
}

bool lnt_hash_list_read(const char *path, LntListedFunc found, gpointer data, GError **error)
{
    Reader reader = {found, data};
    g_autoptr(LntInput) input = lnt_input_open(path, error);
    const GString *text = input ? lnt_input_whole(input, MOST_MIB, error) : NULL;
    if (text && g_regex_match_simple("(^|[,;\\t])[ \"]*hash[ \"]*([,;\\t]|\\r?$)", text->str,
                                     G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        return lnt_input_plain_path(input) ? read_table(path, &reader, error)
                                           : read_piped_table(text, &reader, error);
    if (text && read_lines(text->str, &reader, error))
        return true;
    g_prefix_error(error, "cannot read '%s': ", path);
    return false;
}

bool lnt_hash_list_is_named(const char *path)
{
    return g_str_equal(path, "-") ||
           (g_regex_match_simple("\\.(csv|tsv|txt)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
            !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE));
}
