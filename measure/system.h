/* Where this machine keeps libraries, and which of them are the system's own. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The folders that the loader searches last: those of /etc/ld.so.conf, then its built-in ones.
 * All exist, and their links are resolved. */
GPtrArray *lnt_system_folders(void);

/* Whether a file lies in one of `folders` that belongs to the distribution. /usr/local/lib, where
 * people install what they measure, does not. */
bool lnt_system_owns(const GPtrArray *folders, const char *path);

/* Whether a library's name is that of the C or C++ runtime, which a program that was built for
 * another machine will find there. */
bool lnt_system_is_runtime(const char *name);
