/* The formats. Each is a file that defines an LntReader, and a row of the table in readers.c. */
#pragma once

#include "ingest/reading.h"

typedef enum {
    LNT_FORM_TEXT, /* recognised by the head of the file */
    LNT_FORM_TREE, /* JSON or a plist, recognised by LntReading.tree */
} LntForm;

typedef struct {
    const char *name; /* for --from; a harness's formats share one */
    LntForm form;
    bool (*recognises)(const LntReading *reading);
    void (*read)(LntReading *reading);
} LntReader;

extern const LntReader lnt_reader_csv, lnt_reader_wide;
extern const LntReader lnt_reader_lnt_report, lnt_reader_lnt_report_v1, lnt_reader_lnt_text,
    lnt_reader_lnt_schema, lnt_reader_lnt_instance, lnt_reader_lit;
extern const LntReader lnt_reader_google_json, lnt_reader_google_csv, lnt_reader_hyperfine_json,
    lnt_reader_hyperfine_csv, lnt_reader_pytest, lnt_reader_jmh, lnt_reader_asv, lnt_reader_go,
    lnt_reader_go_json, lnt_reader_cargo, lnt_reader_perf_stat;

/* Fails unless `name` is NULL or that of a format. */
bool lnt_readers_check_name(const char *name, GError **error);

/* Reads the file with the reader that it needs. A foreign file is a fault unless it was only found
 * in a folder. */
void lnt_readers_read(LntReading *reading, bool in_folder);
