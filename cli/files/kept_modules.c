#include "cli/files/kept_modules.h"

#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "cli/files/rewrite.h"
#include "report/analyze/symbols.h"
#include "report/format/read/input.h"

#define MOST_MODULES 256
#define LARGEST_COPY (16 << 20)

static bool is_same(const struct stat *a, const struct stat *b) {
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* A descriptor does not keep a file from being written over, as cp does it. */
static int copy_if_small(int fd, off_t size) {
	int copy = size <= LARGEST_COPY ? memfd_create("module", MFD_CLOEXEC) : -1;
	bool copied = copy >= 0 && sendfile(copy, fd, &(off_t){0}, (size_t)size) == size;
	close(copied ? fd : copy);
	return copied ? copy : fd;
}

void kept_modules_add(struct kept_modules *modules, const char *path, int fd) {
	struct kept_module module = {0};
	bool wanted = modules->count < MOST_MODULES && fstat(fd, &module.status) == 0;
	for (size_t i = 0; wanted && i < modules->count; i++) {
		wanted = !is_same(&modules->items[i].status, &module.status);
	}
	if (!wanted) {
		close(fd);
		return;
	}
	module.fd = copy_if_small(fd, module.status.st_size);
	module.path = xstrdup(path);
	array_add(modules, module);
}

void kept_modules_finish(struct kept_modules *modules) {
	for (size_t i = 0; i < modules->count; i++) {
		free(modules->items[i].path);
		close(modules->items[i].fd);
	}
	array_finish(modules);
}

static bool has_gone(const struct kept_module *module) {
	struct stat now;
	return stat(module->path, &now) != 0 || !is_same(&now, &module->status);
}

static void add_sites(json_t *sites, const struct frame *frame) {
	for (size_t i = 0; i < frame->event_count + frame->tally_count; i++) {
		const char *site = i < frame->event_count
		                       ? frame->events[i].keys[KEY_SITE]
		                       : frame->tally[i - frame->event_count].keys[KEY_SITE];
		if (site != NULL && json_object_get(sites, site) == NULL) {
			json_object_set_new(sites, site, json_null());
		}
	}
}

/* Of the report's modules with its path, the build ID picks the right one. */
static void resolve(json_t *found, json_t *sites, const struct reader *reader,
                    const struct kept_module *kept) {
	char path[32];
	size_t count;
	SCOPED_BY(symbols_finish) struct symbols symbols = {0};
	const struct module *modules = reader_modules(reader, &count);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", kept->fd);
	for (const struct module *module = modules; module < modules + count; module++) {
		struct module held = {module->name, path, module->build_id};
		const char *site;
		json_t *unused;
		if (strcmp(module->path, kept->path) != 0) {
			continue;
		}
		json_object_foreach (sites, site, unused) {
			struct symbol symbol = symbols_find(&symbols, &held, 1, site);
			if (symbol.function != NULL || symbol.file != NULL) {
				json_object_set_new(found, site, symbol_to_json(symbol));
			}
		}
	}
}

static bool add_symbols(void *symbols, json_t *run) {
	return json_object_set(run, "symbols", symbols) == 0;
}

static void copy_frame(void *symbols, struct encoder *encoder, struct frame *frame) {
	(void)symbols;
	if (frame != NULL) {
		encoder_add(encoder, frame);
	}
}

void kept_modules_store_symbols(const struct kept_modules *modules, const char *report) {
	size_t first = 0;
	while (first < modules->count && !has_gone(&modules->items[first])) {
		first++;
	}
	if (first == modules->count) {
		return;
	}
	struct input input;
	json_auto_t *sites = json_object();
	json_auto_t *found = json_object();
	bool opened = input_open(&input, report, false);
	for (const struct frame *frame; opened && (frame = input_next(&input)) != NULL;) {
		add_sites(sites, frame);
	}
	for (size_t i = first; opened && i < modules->count; i++) {
		if (has_gone(&modules->items[i])) {
			resolve(found, sites, input.reader, &modules->items[i]);
		}
	}
	input_close(&input);
	if (json_object_size(found) > 0) {
		report_rewrite(report, (struct editor){add_symbols, copy_frame, found});
	}
}
