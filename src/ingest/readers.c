#include "ingest/readers.h"

#include <string.h>

#include "ingest/csv/runs.h"

/* The first that recognises a file reads it, so the least particular come last. */
static const LntReader *const READERS[] = {&lnt_reader_csv, &lnt_reader_wide};

char *lnt_ingest_format_names(void)
{
    return g_strdup("csv, wide");
}

const char *lnt_readers_read(LntReading *reading, bool in_folder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(READERS) - in_folder; i++) {
        if (READERS[i]->recognises(reading)) {
            READERS[i]->read(reading);
            g_prefix_error(&reading->error, "cannot read '%s' as %s: ", reading->path,
                           READERS[i]->name);
            return NULL;
        }
    }
    if (in_folder)
        return "no known format";
    lnt_reading_fail(reading, "cannot read '%s': no known format", reading->path);
    return NULL;
}
