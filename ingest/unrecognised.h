/* What is said about a file that no reader takes. */
#pragma once

#include "ingest/input.h"

/* Why no reader takes the file, with advice where its kind can be told. */
const char *lnt_explain_unrecognised(LntInput *input);
