#ifndef CLI_WHY_RECORD_H
#define CLI_WHY_RECORD_H

#include "cli/files/output.h"
#include "cli/why/study.h"

/* Writes the report of a study: the frames that were watched, a line for each trial, and the answer
 * with its pictures. Says what goes wrong. */
bool record_write(const struct study *study, struct output *output);

#endif
