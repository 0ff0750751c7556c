#include "preload/link/loader.h"

#include <dlfcn.h>
#include <stdio.h>

#include "util/buffer.h"

extern const char __ehdr_start[] __attribute__((visibility("hidden"))); // NOLINT: the linker's name
extern const char _end[] __attribute__((visibility("hidden")));         // NOLINT: the linker's name

/* Asking for a version skips the unversioned wrappers of other preloads. dlsym moved into
 * libc with 2.34; before that it had each architecture's first version. */
EARLY static dlsym_function *libc_dlsym(void) {
	static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.0", "GLIBC_2.17"};
	static dlsym_function *cached;
	dlsym_function *found = __atomic_load_n(&cached, __ATOMIC_RELAXED);
	for (size_t i = 0; found == NULL && i < LENGTH(versions); i++) {
		found = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
		__atomic_store_n(&cached, found, __ATOMIC_RELAXED);
	}
	return found;
}

EARLY dlsym_function *loader_next_dlsym(void) {
	static dlsym_function *cached;
	dlsym_function *found = __atomic_load_n(&cached, __ATOMIC_RELAXED);
	if (found == NULL) {
		found = (dlsym_function *)libc_dlsym()(RTLD_NEXT, "dlsym");
		__atomic_store_n(&cached, found, __ATOMIC_RELAXED);
	}
	return found;
}

void *loader_symbol(void *handle, const char *name) {
	void *symbol = libc_dlsym()(handle, name);
	if (symbol == NULL) {
		dlerror();
	}
	return symbol;
}

int loader_close(void *handle) {
	static int (*_Atomic next)(void *);
	if (next == NULL) {
		next = (int (*)(void *))loader_symbol(RTLD_NEXT, "dlclose");
	}
	return next(handle);
}

void *loader_symbol_in(const char *path, const char *name) {
	if (path[0] == '\0') {
		return loader_symbol(RTLD_NEXT, name);
	}
	void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	if (handle == NULL) {
		dlerror();
		return NULL;
	}
	void *symbol = loader_symbol(handle, name);
	loader_close(handle);
	return loader_is_ours(symbol) ? NULL : symbol;
}

void *loader_symbol_near(const void *address, const char *name) {
	struct loaded_module module;
	return loader_module_at(address, &module) ? loader_symbol_in(module.path, name) : NULL;
}

static int list_path(struct dl_phdr_info *info, size_t size, void *paths) {
	(void)size;
	buffer_add(paths, info->dlpi_name, strlen(info->dlpi_name) + 1);
	return 0;
}

void *loader_symbol_anywhere(const char *name) {
	SCOPED struct buffer paths = {0};
	dl_iterate_phdr(list_path, &paths);
	BUFFER_EACH_STRING (path, &paths) {
		void *found = loader_symbol_in(path, name);
		if (loader_is_function(found)) {
			return found;
		}
	}
	return NULL;
}

bool loader_handle_holds(void *handle, const void *address) {
	Dl_info info;
	return dladdr(address, &info) != 0 && info.dli_sname != NULL &&
	       loader_symbol(handle, info.dli_sname) == info.dli_saddr;
}

bool loader_is_variable(const void *address) {
	Dl_info info;
	const ElfW(Sym) *symbol = NULL;
	return dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) != 0 && symbol != NULL &&
	       ELF32_ST_TYPE(symbol->st_info) == STT_OBJECT;
}

bool loader_is_ours(const void *address) {
	return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)_end;
}

bool loader_has_earlier_copy(void) {
	const void *first = loader_symbol(RTLD_DEFAULT, "glprof_api_1");
	struct loaded_module module;
	/* A program that refers to the table may hold a copy of it. */
	return first != NULL && !loader_is_ours(first) && loader_module_at(first, &module) &&
	       module.path[0] != '\0';
}

bool loader_precedes_us(const void *address) {
	struct loaded_module module;
	return loader_module_at(address, &module) && module.precedes_us;
}

static void read_build_id(const struct dl_phdr_info *info, const ElfW(Phdr) * segment,
                          struct loaded_module *module) {
	const char *at = (const char *)(info->dlpi_addr + segment->p_vaddr);
	const char *end = at + segment->p_memsz;
	while (segment->p_align <= 4 && at + sizeof(ElfW(Nhdr)) <= end) {
		const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
		const unsigned char *bytes =
		    (const unsigned char *)(note + 1) + ((note->n_namesz + 3) & ~3U);
		at = (const char *)bytes + ((note->n_descsz + 3) & ~3U);
		if (note->n_type == NT_GNU_BUILD_ID && at <= end &&
		    2 * (size_t)note->n_descsz < sizeof(module->build_id)) {
			for (size_t i = 0; i < note->n_descsz; i++) {
				snprintf(module->build_id + 2 * i, 3, "%02x", bytes[i]);
			}
		}
	}
}

/* On entry, `start` holds the address that is looked for. */
static int match_module(struct dl_phdr_info *info, size_t size, void *data) {
	(void)size;
	struct loaded_module *module = data;
	module->precedes_us &= info->dlpi_addr != (uintptr_t)__ehdr_start;
	for (int i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + segment->p_vaddr;
		if (segment->p_type != PT_LOAD || module->start < start ||
		    module->start >= start + segment->p_memsz) {
			continue;
		}
		*module = (struct loaded_module){.base = info->dlpi_addr,
		                                 .start = start,
		                                 .end = start + segment->p_memsz,
		                                 .precedes_us = module->precedes_us};
		snprintf(module->path, sizeof(module->path), "%s", info->dlpi_name);
		for (int j = 0; j < info->dlpi_phnum; j++) {
			if (info->dlpi_phdr[j].p_type == PT_NOTE) {
				read_build_id(info, &info->dlpi_phdr[j], module);
			}
		}
		return 1;
	}
	return 0;
}

bool loader_module_at(const void *address, struct loaded_module *module) {
	module->start = (uintptr_t)address;
	module->precedes_us = true;
	return dl_iterate_phdr(match_module, module) != 0;
}

static int read_counts(struct dl_phdr_info *info, size_t size, void *counts) {
	(void)size;
	*(struct loader_counts *)counts = (struct loader_counts){info->dlpi_adds, info->dlpi_subs};
	return 1;
}

struct loader_counts loader_counts(void) {
	struct loader_counts counts = {0};
	dl_iterate_phdr(read_counts, &counts);
	return counts;
}
