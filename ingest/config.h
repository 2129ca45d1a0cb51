/* The configuration file, lnt-analyze.ini. */
#pragma once

#include "model/settings.h"

/* Adds the file's settings. An unknown section, key or value is an error. */
bool lnt_config_read(const char *path, LntSettings *settings, GError **error);
