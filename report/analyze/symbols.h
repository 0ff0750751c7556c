#ifndef REPORT_ANALYZE_SYMBOLS_H
#define REPORT_ANALYZE_SYMBOLS_H

/* Resolves call sites with the symbols of the files on this machine. A file whose build ID is
 * not the recorded one is not used. */

#include "report/frame.h"
#include "util/buffer.h"

/* All zero is ready. */
struct symbols {
	ARRAY(struct symbol_file *) files;
	struct buffer function;
};

/* Valid until the next call. */
struct symbol {
	const char *function; /* NULL if unknown */
	const char *file;     /* NULL if unknown */
	int line;
};

/* `site` is "module+0x1a2b". */
struct symbol symbols_find(struct symbols *symbols, const struct module *modules, size_t count,
                           const char *site);

void symbols_finish(struct symbols *symbols);

#endif
