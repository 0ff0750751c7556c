#ifndef CLI_FILES_BUG_REPORT_H
#define CLI_FILES_BUG_REPORT_H

#include "report/analyze/view.h"
#include "report/render/table.h"

/* What someone else needs to repeat a run: the machine, the driver and the command. It gives away
 * no more than a page does. */
void bug_report_print_setup(struct sheet sheet, const struct view *view);

#endif
