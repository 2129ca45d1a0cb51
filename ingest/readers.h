/* The input formats. Each is a file that defines an LntReader, and a row of the table in readers.c.
 * This header also brings in what readers are written with. */
#pragma once

#include <math.h>
#include <string.h>

#include "ingest/csv/table.h"
#include "ingest/date.h"
#include "ingest/lines.h"
#include "ingest/parse.h"
#include "ingest/parsers/parsers.h"
#include "ingest/submission.h"

typedef struct {
    const char *name; /* for --from */
    void (*read)(LntInput *input);

    /* A file is in this format if it passes one of the tests that are not NULL. A JSON or plist
     * file is given to the first only, and any other file to the other three. */
    bool (*matches_tree)(const LntTree *tree);
    bool (*matches_head)(const char *head);
    bool (*matches_line)(char *line); /* is tried on each line of the head */
    LntHeaderTest matches_header;     /* is tried on each line that may be a CSV header */

    /* The tree of JSON that does not parse, if it is what this harness leaves when it crashes. */
    const LntTree *(*finish_json)(LntTreePool *pool, const GString *text);

    /* Removes from the paths in one folder those that only repeat others or are out of date. */
    void (*prune_folder)(GPtrArray *paths);
} LntReader;

extern const LntReader lnt_reader_csv, lnt_reader_wide;
extern const LntReader lnt_reader_lnt_report, lnt_reader_lnt_report_v5, lnt_reader_lnt_text,
    lnt_reader_lnt_schema, lnt_reader_lnt_instance, lnt_reader_lit;
extern const LntReader lnt_reader_google, lnt_reader_hyperfine, lnt_reader_pytest, lnt_reader_jmh,
    lnt_reader_asv, lnt_reader_go, lnt_reader_cargo, lnt_reader_perf_stat, lnt_reader_github_action,
    lnt_reader_criterion, lnt_reader_pyperf, lnt_reader_benchmarkdotnet, lnt_reader_catch2,
    lnt_reader_nanobench, lnt_reader_vitest, lnt_reader_bencher, lnt_reader_valgrind;

/* Fails unless `name` is NULL or that of a format. */
bool lnt_readers_check_name(const char *name, GError **error);

/* Recognises the file's format and reads it. A file that holds no results is passed over if it was
 * found in a folder, and is an error if the user named it. */
bool lnt_readers_read(LntInput *input, bool in_folder, GError **error);

/* Applies each format's prune_folder. */
void lnt_readers_prune_folder(GPtrArray *paths);

/* Reads a file that names no machine, revision or time, by passing each item of `list` to `add`. */
typedef void (*LntItemFunc)(LntSubmission *submission, const LntTree *item);
void lnt_read_one_run(LntInput *input, const LntTree *list, LntItemFunc add);
