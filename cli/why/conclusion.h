#ifndef CLI_WHY_CONCLUSION_H
#define CLI_WHY_CONCLUSION_H

/* The end of a study that has an answer. */

#include "cli/files/output.h"
#include "cli/why/study.h"

/* Prints the answer, and writes the report: the frames that were watched, a line for each trial,
 * and the answer with its pictures. Returns whether there was an answer and it was written, and
 * says what goes wrong. */
bool study_conclude(const struct study *study, struct output *output, bool as_json);

#endif
