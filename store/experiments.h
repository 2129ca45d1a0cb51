/* Stored experiments, within a transaction. Private to this folder. */
#pragma once

#include "store/machine.h"

/* Fills an empty array with the machine's LntExperiment, oldest first. */
void lnt_experiments_read(LntStore *store, const LntMachine *machine, GPtrArray *experiments);

/* Stores an experiment from elsewhere. If it is here already, it only replaces an open one. */
void lnt_experiments_merge(LntStore *store, LntMachine *machine, const LntExperiment *experiment);
