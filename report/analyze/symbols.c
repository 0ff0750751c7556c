#include "report/analyze/symbols.h"

#include <dlfcn.h>
#include <stdio.h>

#include "report/format/json/value.h"
#include "util/path.h"

#define SERVERS_VARIABLE "DEBUGINFOD_URLS"

struct symbol_file {
	const char *path, *build_id;
	Dwfl *session;
	Dwfl_Module *module; /* NULL if unusable */
};

static bool has_build_id(Dwfl_Module *module, const char *wanted) {
	const unsigned char *bytes;
	GElf_Addr address;
	int size = dwfl_module_build_id(module, &bytes, &address);
	SCOPED struct buffer id = {0};
	for (int i = 0; i < size; i++) {
		buffer_printf(&id, "%02x", bytes[i]);
	}
	return strcmp(buffer_text(&id), wanted != NULL ? wanted : "") == 0;
}

int symbols_find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                            const char *file, const char *link, GElf_Word checksum, char **found) {
	const char *servers = getenv(SERVERS_VARIABLE);
	SCOPED char *kept = servers != NULL ? xstrdup(servers) : NULL;
	unsetenv(SERVERS_VARIABLE);
	int fd = dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
	if (kept != NULL) {
		setenv(SERVERS_VARIABLE, kept, true); /* for the next program that is started */
	}
	return fd;
}

static void load(struct symbol_file *file) {
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = symbols_find_debug_file,
	                                         .section_address = dwfl_offline_section_address};
	if (!path_is_file(file->path) || (file->session = dwfl_begin(&callbacks)) == NULL) {
		return;
	}
	Dwfl_Module *module = dwfl_report_elf(file->session, file->path, file->path, -1, 0, true);
	dwfl_report_end(file->session, NULL, NULL);
	file->module = module != NULL && has_build_id(module, file->build_id) ? module : NULL;
}

static Dwfl_Module *open_module(struct symbols *symbols, const struct module *module) {
	ARRAY_EACH (file, &symbols->files) {
		if (file->path == module->path && file->build_id == module->build_id) {
			return file->module;
		}
	}
	struct symbol_file file = {.path = module->path, .build_id = module->build_id};
	load(&file);
	array_add(&symbols->files, file);
	return file.module;
}

/* A machine that runs C++ programs has the library that knows their names. */
static void add_demangled(struct buffer *out, const char *name) {
	static char *(*demangle)(const char *, char *, size_t *, int *);
	bool mangled = strncmp(name, "_Z", 2) == 0;
	if (mangled && demangle == NULL) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
		demangle = library != NULL ? dlsym(library, "__cxa_demangle") : NULL;
	}
	SCOPED char *plain = mangled && demangle != NULL ? demangle(name, NULL, NULL, NULL) : NULL;
	buffer_add_text(out, plain != NULL ? plain : name);
}

bool symbols_add_function(struct buffer *out, Dwfl_Module *module, uint64_t address) {
	GElf_Off offset;
	GElf_Sym entry;
	const char *name = dwfl_module_addrinfo(module, address, &offset, &entry, NULL, NULL, NULL);
	char *plain = name != NULL && offset < entry.st_size ? strndup(name, strcspn(name, "@")) : NULL;
	if (plain != NULL) {
		add_demangled(out, plain);
	}
	free(plain);
	return plain != NULL;
}

struct symbol symbols_find(struct symbols *symbols, const struct module *modules, size_t count,
                           const char *site) {
	struct symbol symbol = {0};
	const char *plus = site != NULL ? strrchr(site, '+') : NULL;
	Dwfl_Module *module = NULL;
	for (size_t i = 0; plus != NULL && i < count && module == NULL; i++) {
		if (name_index(&modules[i].name, 1, site, (size_t)(plus - site)) == 0) {
			module = open_module(symbols, &modules[i]);
		}
	}
	if (module == NULL) {
		return symbol;
	}
	/* A site is a return address; the call is just before it. */
	GElf_Addr address = strtoull(plus + 1, NULL, 16) - 1;
	buffer_clear(&symbols->function);
	if (symbols_add_function(&symbols->function, module, address)) {
		symbol.function = buffer_text(&symbols->function);
	}
	Dwfl_Line *line = dwfl_module_getsrc(module, address);
	symbol.file = line != NULL ? dwfl_lineinfo(line, NULL, &symbol.line, NULL, NULL, NULL) : NULL;
	return symbol;
}

json_t *symbol_to_json(struct symbol symbol) {
	return json_pack("{so so si}", "function", json_text(symbol.function), "file",
	                 json_text(symbol.file), "line", symbol.line);
}

struct symbol symbol_from_json(const json_t *json) {
	return (struct symbol){json_string_value(json_object_get(json, "function")),
	                       json_string_value(json_object_get(json, "file")),
	                       (int)json_integer_value(json_object_get(json, "line"))};
}

void symbols_finish(struct symbols *symbols) {
	ARRAY_EACH (file, &symbols->files) {
		dwfl_end(file->session);
	}
	array_finish(&symbols->files);
	array_finish(&symbols->function);
}
