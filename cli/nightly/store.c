#include "cli/nightly/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>

#include "cli/ab/round.h"
#include "cli/base/disk.h"
#include "cli/files/output.h"
#include "cli/process/proc.h"
#include "report/format/json/value.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/scope.h"

#define TITLE_PREFIX "title="
#define BASELINE_FILE "baseline"
#define LONGEST_NAME 100

static int is_title(const struct dirent *entry) {
	return strncmp(entry->d_name, TITLE_PREFIX, strlen(TITLE_PREFIX)) == 0;
}

void store_list_titles(const struct store *store, struct path_list *folders) {
	struct dirent **entries = NULL;
	int count = scandir(store->folder, &entries, is_title, alphasort);
	for (int i = 0; i < count; i++) {
		array_add(folders, path_join(store->folder, entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
}

/* A store's files have common names. */
static bool may_be_used(const struct store *store) {
	static const char *const names[] = {STORE_INDEX, STORE_SUMMARY, STORE_JUNIT};
	SCOPED_BY(path_list_finish) struct path_list titles = {0};
	store_list_titles(store, &titles);
	for (size_t i = 0; titles.count == 0 && i < LENGTH(names); i++) {
		SCOPED char *path = path_join(store->folder, names[i]);
		if (access(path, F_OK) == 0) {
			say("%s: is no store, and its %s would be overwritten; name another folder",
			    store->folder, names[i]);
			return false;
		}
	}
	return true;
}

/* The kernel lifts the lock of a night that is killed. */
bool store_open(struct store *store, const char *folder) {
	SCOPED char *lock = path_join(folder, ".lock");
	*store = (struct store){path_make_parents(lock) ? realpath(folder, NULL) : NULL, -1};
	if (store->folder != NULL && !may_be_used(store)) {
		return false;
	}
	store->lock = store->folder != NULL ? open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
	bool is_locked = store->lock >= 0 && flock(store->lock, LOCK_EX | LOCK_NB) == 0;
	if (!is_locked && store->lock >= 0 && errno == EWOULDBLOCK) {
		say("waiting for another night that uses %s", folder);
		is_locked = flock(store->lock, LOCK_EX) == 0;
	}
	if (!is_locked) {
		disk_say_failure(folder, errno);
	}
	return is_locked;
}

void store_close(struct store *store) {
	close_if_open(&store->lock);
	free(store->folder);
}

/* A name that has to be changed gets a digest, so that no two titles share a folder. The other
 * characters are those that CI services refuse in their artifacts. */
char *store_title_folder(const struct store *store, const char *title) {
	SCOPED struct buffer name = {0};
	size_t length = text_clip(title, strlen(title), LONGEST_NAME);
	buffer_add_text(&name, TITLE_PREFIX);
	for (size_t i = 0; i < length; i++) {
		buffer_add(&name,
		           (unsigned char)title[i] < ' ' || strchr("/\\\":<>|*?", title[i]) != NULL
		               ? "_"
		               : title + i,
		           1);
	}
	if (strcmp(buffer_text(&name) + strlen(TITLE_PREFIX), title) != 0) {
		buffer_printf(&name, "-%08x", (uint32_t)XXH3_64bits(title, strlen(title)));
	}
	return path_join(store->folder, buffer_text(&name));
}

char *title_add_night(const char *title_folder, time_t started) {
	for (;; started++) {
		char name[48];
		strftime(name, sizeof(name), "date=%F/at=%H%M%S", gmtime(&started));
		char *folder = path_join(title_folder, name);
		if (path_make_parents(folder) && mkdir(folder, 0777) == 0) {
			return folder;
		}
		int cause = errno;
		bool is_taken = cause == EEXIST && path_is_folder(folder);
		free(folder);
		if (!is_taken) {
			disk_say_failure(title_folder, cause);
			return NULL;
		}
	}
}

/* The file has the night's folder as seen from the store, so that the store can be moved. */
char *title_baseline(const char *title_folder) {
	SCOPED struct buffer text = {0};
	SCOPED char *pointer = path_join(title_folder, BASELINE_FILE);
	char *rest = (char *)file_read(&text, pointer);
	char *line = strsep(&rest, "\r\n");
	return access(pointer, F_OK) == 0
	           ? path_join(title_folder, strchr(line, '/') != NULL ? strchr(line, '/') + 1 : "-")
	           : NULL;
}

bool title_set_baseline(const char *title_folder, const char *night_folder) {
	SCOPED struct buffer text = {0};
	SCOPED char *pointer = path_join(title_folder, BASELINE_FILE);
	buffer_printf(&text, "%s\n", night_folder + (path_name(title_folder) - title_folder));
	return output_write(pointer, text.items, text.count);
}

static void list_nights(struct path_list *nights, const char *title_folder) {
	SCOPED_BY(path_list_finish) struct path_list reports = {0};
	if (path_is_folder(title_folder)) {
		folder_walk(&reports, nights, title_folder);
	}
}

json_t *title_nights(const char *title_folder, bool only_last) {
	SCOPED_BY(path_list_finish) struct path_list folders = {0};
	list_nights(&folders, title_folder);
	if (!only_last) {
		return nights_read(&folders);
	}
	json_t *nights = json_array();
	for (size_t i = folders.count; i > 0 && json_array_size(nights) == 0; i--) {
		json_array_append_new(nights, night_read(folders.items[i - 1]));
	}
	return nights;
}

/* Returns the bytes that were freed. Its record, its Markdown and its pictures are small. */
static uint64_t strip(const char *night, bool wholly) {
	static const char *const bulky[] = {"base", "new", NIGHT_PAGE};
	uint64_t size = folder_size(night);
	for (size_t i = 0; i < LENGTH(bulky); i++) {
		SCOPED char *path = path_join(night, bulky[i]);
		folder_remove(path);
	}
	if (wholly) {
		SCOPED char *day = xstrdup(night);
		folder_remove(night);
		rmdir(dirname(day));
	}
	return size - folder_size(night);
}

void title_trim(const char *title_folder, uint64_t most_bytes) {
	SCOPED_BY(path_list_finish) struct path_list nights = {0};
	SCOPED char *baseline = title_baseline(title_folder);
	list_nights(&nights, title_folder);
	uint64_t size = 0;
	ARRAY_EACH (night, &nights) {
		round_tidy(*night);
		size += folder_size(*night);
	}
	for (int wholly = 0; wholly < 2; wholly++) {
		for (size_t i = 0; i + 1 < nights.count && size > most_bytes; i++) {
			size -= text_is_same(nights.items[i], baseline) ? 0 : strip(nights.items[i], wholly);
		}
	}
}
