/* Profiles attached to stored runs, as opaque bytes. */
#pragma once

#include "store/store.h"

/* Replaces the profile that the test has in that run, which must exist. */
bool lnt_store_add_profile(LntStore *store, const char *machine, const char *revision,
                           const char *test, GBytes *bytes, GError **error);

/* Sets `bytes` to NULL if there is none. */
bool lnt_store_profile(LntStore *store, const char *machine, const char *revision, const char *test,
                       GBytes **bytes, GError **error);
