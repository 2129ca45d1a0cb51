/* Applies the conclusion of a rerun to a series. */
#pragma once

#include "analysis/detector.h"
#include "analysis/detector/suite.h"

/* `changes` holds the suite's LntChange of this run, which have not been entered in its ledgers. */
void lnt_settle(LntSuite *suite, guint slot, const LntRerunResult *settlement, GArray *changes);
