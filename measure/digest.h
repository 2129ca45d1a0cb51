/* The digest of what one ELF file does, leaving out how, where and when it was built. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

#include "measure/stamps.h"

/* `search_paths` are the LntSpan of RPATH and RUNPATH in the file, in order. They are left out,
 * since they name the build's folder and the caller covers the libraries that they lead to.
 * Returns hex digits, or NULL if the file is damaged. */
char *lnt_digest_elf(Elf *elf, const GArray *search_paths);
