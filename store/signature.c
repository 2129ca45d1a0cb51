/* Recognises a store from its first bytes, without opening it as a database. */
#include <stdio.h>

#include "model/signature.h"
#include "store/store.h"

bool lnt_store_is_ours(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char head[LNT_SIGNATURE_SIZE];
    size_t size = fread(head, 1, sizeof head, file);
    fclose(file);
    return lnt_signature_is_ours(head, size);
}
