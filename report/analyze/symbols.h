#ifndef REPORT_ANALYZE_SYMBOLS_H
#define REPORT_ANALYZE_SYMBOLS_H

/* Resolves call sites with the symbols of the files on this machine. A file whose build ID is
 * not the recorded one is not used. */

#include <elfutils/libdwfl.h>
#include <jansson.h>

#include "report/format/frame.h"
#include "util/buffer.h"

/* All zero is ready. */
struct symbols {
	ARRAY(struct symbol_file) files;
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

/* As the key "symbols" of a run has it for each site. */
json_t *symbol_to_json(struct symbol symbol);
struct symbol symbol_from_json(const json_t *json);

/* Adds the name of the function at that address, if it has one. */
bool symbols_add_function(struct buffer *out, Dwfl_Module *module, uint64_t address);

/* For libdw's `find_debuginfo`. It looks on this machine only: a download would tell a server what
 * is being profiled, and hold up sampling. */
int symbols_find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                            const char *file, const char *link, GElf_Word checksum, char **found);

void symbols_finish(struct symbols *symbols);

#endif
