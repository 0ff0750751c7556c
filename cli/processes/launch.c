#include "cli/processes/launch.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/files/install.h"
#include "settings/settings.h"

#define PRELOAD_SEPARATORS " :$"

static bool choose_preload(struct launch *launch) {
	struct install install;
	if (!install_find(&install)) {
		return false;
	}
	bool both = install.platforms[0] != '\0';
	const char *path = both ? install.platforms : install.library;
	/* LD_PRELOAD has no quoting, so an awkward path is reached through a link. */
	if (strpbrk(path, PRELOAD_SEPARATORS) != NULL) {
		buffer_printf(&launch->link, "%s/%s", launch->folder, both ? "platforms" : "libglprof.so");
		if (symlink(path, buffer_text(&launch->link)) != 0) {
			say("%s: %s", buffer_text(&launch->link), strerror(errno));
			return false;
		}
		path = buffer_text(&launch->link);
	}
	buffer_printf(&launch->preload, "%s%s", path, both ? "/$PLATFORM/libglprof.so" : "");
	/* Ours goes first, so that an overlay cannot take calls past it; but a sanitizer's runtime
	 * insists on being first itself. */
	const char *others = getenv("LD_PRELOAD");
	if (others != NULL && others[0] != '\0') {
		char *ours = strdup(buffer_text(&launch->preload));
		bool sanitizer = strstr(others, "san.so") != NULL || strstr(others, "libclang_rt.") != NULL;
		buffer_clear(&launch->preload);
		launch->preload.failed = ours == NULL;
		if (ours != NULL) {
			buffer_printf(&launch->preload, "%s:%s", sanitizer ? others : ours,
			              sanitizer ? ours : others);
		}
		free(ours);
	}
	return !launch->preload.failed;
}

bool launch_init(struct launch *launch) {
	*launch = (struct launch){0};
	const char *parent = getenv("TMPDIR");
	bool usable = parent != NULL && parent[0] == '/' &&
	              strpbrk(parent, PRELOAD_SEPARATORS) == NULL && access(parent, W_OK) == 0;
	snprintf(launch->folder, sizeof(launch->folder), "%s/glprof-XXXXXX", usable ? parent : "/tmp");
	int fd = -1;
	if (mkdtemp(launch->folder) != NULL) {
		buffer_printf(&launch->manifest, "%s/manifest", launch->folder);
		fd = open(buffer_text(&launch->manifest), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	}
	if (fd < 0) {
		say("cannot make a temporary folder: %s: %s", launch->folder, strerror(errno));
		return false;
	}
	close(fd);
	setenv(MANIFEST_VARIABLE, buffer_text(&launch->manifest), true);
	return choose_preload(launch);
}

void launch_finish(struct launch *launch) {
	unlink(buffer_text(&launch->manifest));
	unlink(buffer_text(&launch->link));
	rmdir(launch->folder);
	array_finish(&launch->preload);
	array_finish(&launch->manifest);
	array_finish(&launch->link);
}

void launch_read_notes(struct launch *launch, struct buffer *notes, bool take) {
	int fd = open(buffer_text(&launch->manifest), O_RDWR | O_CLOEXEC);
	char block[4096];
	buffer_clear(notes);
	for (ssize_t got; fd >= 0 && (got = read(fd, block, sizeof(block))) > 0;) {
		buffer_add(notes, block, (size_t)got);
	}
	buffer_text(notes);
	if (fd >= 0 && take && ftruncate(fd, 0) != 0) {
		say("%s: %s", buffer_text(&launch->manifest), strerror(errno));
	}
	if (fd >= 0) {
		close(fd);
	}
}

static int open_command(const char *command) {
	const char *folders = strchr(command, '/') == NULL ? getenv("PATH") : NULL;
	while (folders != NULL && *folders != '\0') {
		char path[PATH_MAX];
		size_t length = strcspn(folders, ":");
		snprintf(path, sizeof(path), "%.*s/%s", (int)length, folders, command);
		if (access(path, X_OK) == 0) {
			return open(path, O_RDONLY | O_CLOEXEC);
		}
		folders += length + (folders[length] == ':');
	}
	return open(command, O_RDONLY | O_CLOEXEC);
}

static bool has_interpreter(int fd, const unsigned char *header, bool wide) {
	Elf64_Ehdr header64;
	Elf32_Ehdr header32;
	memcpy(&header64, header, sizeof(header64));
	memcpy(&header32, header, sizeof(header32));
	off_t at = (off_t)(wide ? header64.e_phoff : header32.e_phoff);
	uint32_t type;
	for (int left = wide ? header64.e_phnum : header32.e_phnum;
	     left > 0 && pread(fd, &type, sizeof(type), at) > 0; left--) {
		if (type == PT_INTERP) {
			return true;
		}
		at += wide ? header64.e_phentsize : header32.e_phentsize;
	}
	return false;
}

static const char *obstacle(int fd) {
	struct stat status;
	struct install install;
	unsigned char header[sizeof(Elf64_Ehdr)];
	if (fstat(fd, &status) != 0 || read(fd, header, sizeof(header)) != sizeof(header) ||
	    memcmp(header, ELFMAG, SELFMAG) != 0) {
		return NULL;
	}
	bool wide = header[EI_CLASS] == ELFCLASS64;
	if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
	    (status.st_mode & S_ISGID && status.st_gid != getgid())) {
		return "it is set-user-ID or set-group-ID, so the loader ignores LD_PRELOAD";
	}
	if (!has_interpreter(fd, header, wide)) {
		return "it is linked statically, so nothing can be preloaded into it";
	}
	if (!wide && sizeof(void *) == 8 && install_find(&install) && install.platforms[0] == '\0') {
		return "it is a 32-bit program, and this glprof was built without its 32-bit library";
	}
	return NULL;
}

void launch_explain_silence(const char *command) {
	int fd = open_command(command);
	const char *reason = fd >= 0 ? obstacle(fd) : NULL;
	if (fd >= 0) {
		close(fd);
	}
	say("nothing was recorded from %s: %s", command,
	    reason != NULL ? reason
	                   : "it finished no OpenGL frame through EGL or GLX. It may use Vulkan, have "
	                     "ended early, or start its real program without LD_PRELOAD");
}
