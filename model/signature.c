#include "model/signature.h"

#include <glib.h>
#include <string.h>

/* From SQLite's description of its file format. */
enum { APPLICATION_ID_OFFSET = LNT_SIGNATURE_SIZE - sizeof(guint32) };
static const char MAGIC[] = "SQLite format 3";

bool lnt_signature_is_ours(const char *head, size_t size)
{
    const guint32 id = GUINT32_TO_BE(LNT_STORE_APPLICATION_ID);
    return size >= LNT_SIGNATURE_SIZE && memcmp(head, MAGIC, sizeof MAGIC) == 0 &&
           memcmp(head + APPLICATION_ID_OFFSET, &id, sizeof id) == 0;
}
