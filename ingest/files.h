/* The files that a list of paths stands for. */
#pragma once

#include "model/error.h"

typedef struct {
    char *path;
    const char *label; /* the end of `path`: its part inside the folder that was given, or all */
    bool in_folder;
} LntFile;

/* LntFile in the order given, with each folder's in the natural order of names: night2 before
 * night10. Paths that are sorted as a shell sorts a pattern's are put in that order too. */
GArray *lnt_files_list(const char *const *paths, GError **error);
