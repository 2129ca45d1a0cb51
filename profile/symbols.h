/* The build id and the functions of an ELF file. */
#pragma once

#include "model/array.h"

/* Programs are loaded at multiples of this, so a function's address modulo this is the same in a
 * recording and in the binary. */
enum { LNT_LOAD_ALIGNMENT = 4096 };

typedef struct {
    const char *name;
    guint64 address, size;
} LntSymbol;

typedef struct {
    guint machine;            /* such as EM_X86_64 */
    GArray *all;              /* LntSymbol of the functions, by rising address */
    GHashTable *by_alignment; /* for lnt_symbols_aligned */
    GStringChunk *text;
} LntSymbols;

/* A descriptor to read from, or -1. It opens only a regular file, since a pipe might block. */
int lnt_binary_open(const char *path);

/* In hexadecimal. NULL if the file has none, or is not ELF. */
char *lnt_file_build_id(const char *path);

/* The separate file with the binary's debug information, which must have the binary's build id. It
 * is looked for by that id under /usr/lib/debug, and by the name in .gnu_debuglink where gdb looks.
 * NULL if there is none. */
char *lnt_debug_file_find(const char *path);

/* Includes those of its separate debug file. Empty if the file is not ELF. */
LntSymbols *lnt_symbols_read(const char *path);
void lnt_symbols_free(LntSymbols *symbols);

/* The LntSymbol whose address modulo LNT_LOAD_ALIGNMENT is `alignment`. */
const GArray *lnt_symbols_aligned(LntSymbols *symbols, guint32 alignment);

/* Where a build id's file is under `folder`, which perf and debuggers lay out alike. */
char *lnt_build_id_path(const char *folder, const char *build_id, const char *ending);
