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

/* Reads the file with the reader that it needs. A file that was only found in a folder may hold no
 * results: the reason is returned. Otherwise returns NULL, and any fault is in the reading. */
const char *lnt_readers_read(LntReading *reading, bool in_folder);
