/* What marks an SQLite file as one of our stores. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { LNT_STORE_APPLICATION_ID = 0x4c4e5441 }; /* "LNTA" */

/* How much of a file lnt_signature_is_ours needs. */
enum { LNT_SIGNATURE_SIZE = 72 };

/* Judges a file by its first bytes, since opening it could mean waiting for an import. */
bool lnt_signature_is_ours(const char *head, size_t size);
