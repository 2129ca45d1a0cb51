/* One file of a program: its own hash, and what the dynamic loader reads from it. */
#pragma once

#include "model/array.h"
#include "model/error.h"

typedef struct {
    char *hash;           /* of this file alone; its SHA-256 unless it is a sound ELF program */
    guint32 architecture; /* equal where files can be loaded together; 0 if it is not ELF */
    GPtrArray *needed;    /* the names of its libraries, in order */
    char *interpreter, *soname, *rpath, *runpath; /* each may be NULL */
} LntImage;

/* Reads a file and never runs it. Safe to call from several threads. */
LntImage *lnt_image_read(const char *path, GError **error);
void lnt_image_free(LntImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntImage, lnt_image_free)
