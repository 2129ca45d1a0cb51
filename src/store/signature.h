/* What marks an SQLite file as ours. */
#pragma once

enum { LNT_STORE_APPLICATION_ID = 0x4c4e5441 }; /* "LNTA" */
