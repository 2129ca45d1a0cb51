/* Recognises a store from its first bytes, without opening it as a database. */
#include "store/signature.h"

#include <stdio.h>
#include <string.h>

#include "store/store.h"

/* From SQLite's description of its file format. */
enum { APPLICATION_ID_OFFSET = 68 };
static const char MAGIC[] = "SQLite format 3";

bool lnt_store_is_ours(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char header[APPLICATION_ID_OFFSET + sizeof(guint32)];
    bool whole = fread(header, sizeof header, 1, file) == 1;
    fclose(file);
    const guint32 id = GUINT32_TO_BE(LNT_STORE_APPLICATION_ID);
    return whole && memcmp(header, MAGIC, sizeof MAGIC) == 0 &&
           memcmp(header + APPLICATION_ID_OFFSET, &id, sizeof id) == 0;
}
