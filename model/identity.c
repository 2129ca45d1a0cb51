#include "model/identity.h"

#include <string.h>
#include <xxhash.h>

guint64 lnt_hash_key(const char *hash)
{
    return hash && *hash ? XXH3_64bits(hash, strlen(hash)) | 1 : 0;
}
