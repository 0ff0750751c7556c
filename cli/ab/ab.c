#include "cli/ab/ab.h"

#include <errno.h>

#include "cli/ab/engine.h"
#include "cli/base/disk.h"
#include "cli/base/shell.h"
#include "cli/base/signals.h"
#include "cli/files/content.h"
#include "report/render/comparison.h"
#include "util/path.h"

static int conclude(const struct engine *engine, int format) {
	SCOPED struct buffer repeat = {0};
	SCOPED_BY(diff_finish) struct diff diff;
	SCOPED char *base = shell_make_public(engine->request.commands[0]);
	SCOPED char *new = shell_make_public(engine->request.commands[1]);
	ab_add_command(&repeat, &engine->request, base, new);
	diff_init(&diff, &engine->sides, &engine->request.options);
	diff.options.repeat = repeat.items;
	if (diff.conflict.count > 0) {
		return fail("%s", buffer_text(&diff.conflict));
	}
	diff_print(stdout, &diff, format, true);
	content_say_of_diff(&diff, format);
	return !verdict_table[diff.verdict].is_answer ? EXIT_RUN_FAILED
	       : verdict_table[diff.verdict].fails    ? EXIT_FINDING
	                                              : EXIT_OK;
}

/* It is made absolute, since a command may change folder. The caller frees it. */
static char *make_folder(const char *wanted) {
	SCOPED struct buffer folder = {0};
	if (wanted == NULL) {
		buffer_printf(&folder, "%s/glprof-ab-XXXXXX",
		              getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp");
	} else {
		buffer_printf(&folder, "%s/", wanted);
	}
	char *path = (char *)buffer_text(&folder);
	char *real = (wanted == NULL ? mkdtemp(path) != NULL : path_make_parents(path))
	                 ? realpath(path, NULL)
	                 : NULL;
	if (real == NULL) {
		disk_say_failure(path, errno);
	}
	return real;
}

static bool is_unused(const char *folder) {
	bool unused = true;
	for (int side = 0; side < 2; side++) {
		SCOPED struct buffer path = {0};
		round_add_folder(&path, folder, side, 0);
		unused &= !path_is_folder(path.items);
	}
	return unused;
}

int ab_compare(const struct ab_request *request, const char *folder, bool more, int format) {
	signals_hold();
	SCOPED char *real = make_folder(folder);
	if (real == NULL) {
		return EXIT_RUN_FAILED;
	}
	if (is_unused(real) == more) {
		return fail(
		    more ? "%s: holds no earlier comparison"
		         : "%s: holds an earlier comparison; name another folder, or add to it with --more",
		    real);
	}
	SCOPED_BY(engine_finish) struct engine engine;
	int status = engine_init(&engine, request, real) && engine_play_pairs(&engine)
	                 ? conclude(&engine, format)
	             : engine.last.interrupted != 0 ? 128 + engine.last.interrupted
	                                            : EXIT_RUN_FAILED;
	if (folder == NULL) {
		folder_remove(real);
	}
	return status;
}
