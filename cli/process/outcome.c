#include <fcntl.h>
#include <gelf.h>

#include "cli/base/disk.h"
#include "cli/files/install.h"
#include "cli/files/summarise.h"
#include "cli/process/supervisor.h"
#include "protocol/loading.h"
#include "report/render/table.h"
#include "util/message.h"
#include "util/path.h"
#include "util/scope.h"

static const char *obstacle(int fd) {
	struct install install;
	size_t count = 0;
	bool has_interpreter = false;
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	int class = elf_getphdrnum(elf, &count) == 0 ? gelf_getclass(elf) : ELFCLASSNONE;
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;
		has_interpreter |= gelf_getphdr(elf, (int)i, &header) != NULL && header.p_type == PT_INTERP;
	}
	elf_end(elf);
	if (class != ELFCLASSNONE && !has_interpreter) {
		return "is linked statically, so nothing can be preloaded into it";
	}
	if (class == ELFCLASS32 && sizeof(void *) == 8 && install_find(&install) &&
	    install.platforms[0] == '\0') {
		return "is a 32-bit program, and this glprof was built without its 32-bit library";
	}
	return NULL;
}

static void explain_silence(const char *command, struct outcome result) {
	char room[PATH_MAX];
	const char *path = path_of_program(command, room);
	const char *reason = why_preload_is_dropped(path);
	SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	reason = reason != NULL ? reason : obstacle(fd);
	if (reason != NULL) {
		say("nothing was recorded from %s: it %s", command, reason);
	} else if (result.signal != 0) {
		say("nothing was recorded from %s: signal %d (%s) ended it before its first frame was "
		    "stored",
		    command, result.signal, strsignal(result.signal));
	} else {
		say("nothing was recorded from %s: it finished no OpenGL frame through EGL or GLX. It may "
		    "use Vulkan, have ended early, or start its real program without LD_PRELOAD or in a "
		    "sandbox that does not share the report's folder",
		    command);
	}
}

static void print_report(const char *path, bool summarises, bool warns) {
	if (summarises && path_is_file(path)) {
		putchar('\n');
		summarise_briefly(path);
		putchar('\n');
		print_line(stdout, NULL, "Report: %s", path);
		summarise_point_to_more(path);
		fflush(stdout);
	} else if (warns && access(path, F_OK) != 0) {
		say("%s was recorded, and is not there now: it was removed, or lay inside a sandbox", path);
	}
}

void outcome_print(const struct buffer *notes, const char *command, struct outcome result,
                   bool summarises, bool warns) {
	bool any_report = false;
	BUFFER_EACH_STRING (note, notes) {
		if (note[0] == NOTE_REPORT) {
			print_report(note + 1, summarises, warns);
			any_report = true;
		}
	}
	BUFFER_EACH_STRING (note, notes) {
		if (warns && (note[0] == NOTE_LOSS || (note[0] == NOTE_SILENCE && !any_report))) {
			say("%s%s", any_report ? "" : "nothing was recorded: ", note + 1);
		}
	}
	if (warns && notes->count == 0) {
		explain_silence(command, result);
	}
}

bool outcome_say_failures(const struct buffer *notes) {
	bool any = false;
	BUFFER_EACH_STRING (note, notes) {
		char *path;
		long cause = note[0] == NOTE_FAILURE ? strtol(note + 1, &path, 10) : 0;
		if (cause != 0) {
			disk_say_failure(path + (*path == ' '), (int)cause);
			any = true;
		}
	}
	return any;
}
