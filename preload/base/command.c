#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload/base/files.h"
#include "preload/base/process.h"
#include "report/format/secrets.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/scope.h"
#include "util/text.h"

/* Not in the home folder, which benchmarks tend to make anew for each run. */
#define KEY_PATH "/var/tmp/glprof-%u.key"
#define BOOT_ID_LENGTH 36

static bool read_bytes(const char *path, void *bytes, size_t size, bool only_own) {
	struct stat status;
	SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	return fd >= 0 && fstat(fd, &status) == 0 &&
	       (!only_own || (status.st_uid == geteuid() && (status.st_mode & 077) == 0)) &&
	       read(fd, bytes, size) == (ssize_t)size;
}

static void create_key(const char *path) {
	uint64_t key[2];
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0) {
		return;
	}
	if (!read_bytes("/dev/urandom", key, sizeof(key), false) || !file_write(fd, key, sizeof(key))) {
		unlink(path);
	}
	close(fd);
}

/* Where no key can be kept, the kernel's random name for this boot makes one. Whoever can read that
 * can read command lines too. */
static bool find_key(uint64_t key[2]) {
	char path[64];
	char boot[BOOT_ID_LENGTH];
	snprintf(path, sizeof(path), KEY_PATH, geteuid());
	create_key(path);
	if (read_bytes(path, key, 2 * sizeof(*key), true)) {
		return true;
	}
	if (!read_bytes("/proc/sys/kernel/random/boot_id", boot, sizeof(boot), false)) {
		return false;
	}
	for (uint64_t i = 0; i < 2; i++) {
		key[i] = siphash((uint64_t[]){i, 0}, boot, sizeof(boot));
	}
	return true;
}

static void add_digest(struct buffer *out, const uint64_t key[2], const char *bytes, size_t size) {
	buffer_printf(out, "%0*x", ARGUMENT_DIGEST_LENGTH, (uint32_t)siphash(key, bytes, size));
}

/* A digest covers the option before the value too, so that equal values of two options do not show
 * as equal. */
void command_add(struct buffer *out, const struct buffer *words, bool in_full) {
	uint64_t key[2];
	bool has_key = !in_full && find_key(key);
	SCOPED struct buffer shown = {0};
	const char *previous = "";
	const char *digested = words->items;
	buffer_add_text(out, ",\"command\":[");
	BUFFER_EACH_STRING (word, words) {
		bool first = word == words->items;
		const char *text = first && !in_full ? path_name(word) : word;
		size_t kept = first || in_full ? strlen(text) : argument_public_length(previous, word);
		bool hides = text[kept] != '\0';
		buffer_clear(&shown);
		buffer_add(&shown, text, kept);
		buffer_add_text(&shown, hides ? ARGUMENT_MARK : "");
		const char *end = word + strlen(word);
		if (hides && has_key) {
			add_digest(&shown, key, digested, (size_t)(end - digested));
		}
		buffer_add_text(out, first ? "" : ",");
		text_add_json(out, buffer_text(&shown));
		previous = first ? "" : word;
		digested = first || hides ? end + 1 : word;
	}
	buffer_add_text(out, "]");
	if (has_key) {
		buffer_add_text(out, ",\"argumentsKey\":\"");
		add_digest(out, key, "", 0);
		buffer_add_text(out, "\"");
	}
}
