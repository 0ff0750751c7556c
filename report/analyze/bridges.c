#include <fnmatch.h>

#include "report/analyze/item_totals.h"

static bool is_in_bridge(const char *site) {
	static const char *const bridges[] = {
	    "*opengl32.so+*", "*opengl32.dll*+*", /* Wine */
	    "*liblwjgl*+*",   "*libjogl*+*",      /* Java */
	    "*libffi.so*+*",                      /* Python's ctypes, and others */
	    GENERATED_CODE,                       /* the stubs of Mono, .NET and LuaJIT */
	};
	for (size_t i = 0; i < LENGTH(bridges); i++) {
		if (fnmatch(bridges[i], site, 0) == 0) {
			return true;
		}
	}
	return false;
}

bool sites_are_bridged(const struct item_totals *totals) {
	double calls = 0;
	double bridged = 0;
	EACH_ITEM(stats, totals) {
		const char *site = stats->id.keys[KEY_SITE];
		double own = item_stats_calls(stats);
		calls += site != NULL ? own : 0;
		bridged += site != NULL && is_in_bridge(site) ? own : 0;
	}
	return bridged > 0.9 * calls;
}
