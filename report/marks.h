#ifndef REPORT_MARKS_H
#define REPORT_MARKS_H

/* The gzip extra fields of a report's first member and of its empty last one:
 * the subfield id "GP", a length of 1, and a letter. */
#define MARK_SIZE 5
#define MARK_FIRST "GP\x01\x00\x42"
#define MARK_LAST "GP\x01\x00\x45"

#endif
