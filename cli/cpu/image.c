#include "cli/cpu/image.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>

#include "cli/process/proc.h"
#include "report/analyze/symbols.h"
#include "util/scope.h"

#define SCANNED_BYTES (16 << 10)
#define DELETED_MARK " (deleted)" /* ends the path of a file that is gone */
#define MOST_GUESSES 6
#define FRAME_TABLE_HEADER "\x01\x1b\x03\x3b" /* sorted pairs of 32-bit offsets */

struct mapping {
	uint64_t start, end;
	bool from_file, deleted;
};

static bool read_word(const struct image *image, uint64_t address, uint64_t *word) {
	const struct snapshot *snapshot = image->snapshot;
	*word = 0;
	if (address >= snapshot->sp &&
	    address - snapshot->sp + image->word_size <= snapshot->stack_size) {
		memcpy(word, snapshot->stack + (address - snapshot->sp), image->word_size);
		return true;
	}
	return proc_read_memory(image->thread, address, word, image->word_size) == image->word_size;
}

static bool on_memory_read(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *data) {
	struct image *image = data;
	(void)dwfl;
	if (address > image->highest_read &&
	    address - image->snapshot->sp < image->snapshot->stack_size) {
		image->highest_read = address;
	}
	return read_word(image, address, word);
}

static bool on_initial_registers(Dwfl_Thread *thread, void *data) {
	const struct image *image = data;
	const struct snapshot *snapshot = image->snapshot;
#ifdef __aarch64__
	int sp_number = 31;
#else
	int sp_number = image->word_size == 4 ? 4 : 7;
#endif
	bool has_all = snapshot->register_count > 0 && image->start_sp == snapshot->sp;
	dwfl_thread_state_register_pc(thread, image->start_pc);
	return has_all ? dwfl_thread_state_registers(thread, 0, snapshot->register_count,
	                                             snapshot->registers)
	               : dwfl_thread_state_registers(thread, sp_number, 1, &image->start_sp);
}

static pid_t on_next_thread(Dwfl *dwfl, void *data, void **thread_data) {
	(void)dwfl, (void)data, (void)thread_data;
	return 0;
}

static bool on_get_thread(Dwfl *dwfl, pid_t thread, void *data, void **thread_data) {
	(void)dwfl, (void)thread;
	*thread_data = data;
	return true;
}

/* A file that is deleted stays the same module. */
static bool strip_deleted_mark(char *path) {
	char *mark = path != NULL ? strstr(path, DELETED_MARK) : NULL;
	if (mark != NULL) {
		*mark = '\0';
	}
	return mark != NULL;
}

/* Adds the lines of the mapped files to `lines`. Returns whether those with code are others than
 * before. */
static bool read_maps(struct image *image, struct buffer *lines, struct mapping *vdso) {
	SCOPED struct buffer maps = {0};
	struct buffer files = {0};
	if (proc_read(&maps, image->thread, "maps")[0] == '\0') {
		return false; /* it has ended, and its last samples are still to be unwound */
	}
	image->code.count = 0;
	for (char *rest = maps.items, *line; (line = strsep(&rest, "\n")) != NULL && *line != '\0';) {
		char *at;
		struct mapping mapping = {.start = strtoull(line, &at, 16),
		                          .deleted = strip_deleted_mark(line)};
		mapping.end = strtoull(at + 1, &at, 16);
		mapping.from_file = strchr(at, '/') != NULL && strstr(at, "/memfd:") == NULL;
		if (mapping.from_file) {
			buffer_printf(lines, "%s\n", line);
		} else if (strstr(at, "[vdso]") != NULL) {
			mapping.from_file = true;
			*vdso = mapping;
		}
		if (strlen(at) > 3 && at[3] == 'x' && array_append(&image->code, mapping) &&
		    mapping.from_file) {
			buffer_add_text(&files, line);
		}
	}
	bool changed = strcmp(buffer_text(&files), buffer_text(&image->files)) != 0;
	array_finish(&image->files);
	image->files = files;
	return changed;
}

static bool is_deleted(const struct image *image, Dwarf_Addr base) {
	size_t i = 0;
	while (i < image->code.count && image->code.items[i].start < base) {
		i++;
	}
	return i < image->code.count && image->code.items[i].deleted;
}

/* A sandbox has files of its own, and so they are opened through its root. The program's own can
 * be had even once it is deleted or replaced. libdw reads any other such from memory. */
static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    char **file, Elf **elf) {
	const struct image *image = *data;
	SCOPED struct buffer path = {0};
	bool deleted = is_deleted(image, base);
	if (deleted && strcmp(name, image->executable) == 0) {
		buffer_printf(&path, "/proc/%d/exe", image->thread);
	} else if (name[0] == '/') {
		buffer_printf(&path, "/proc/%d/root%s%s", image->thread, name, deleted ? DELETED_MARK : "");
	} else {
		buffer_add_text(&path, name);
	}
	return dwfl_linux_proc_find_elf(module, data, buffer_text(&path), base, file, elf);
}

static int adopt(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
                 void *image) {
	(void)module, (void)name, (void)start;
	*data = image;
	return DWARF_CB_OK;
}

static unsigned word_size_of(pid_t pid) {
	char path[32];
	unsigned char class = ELFCLASSNONE;
	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd >= 0 && pread(fd, &class, 1, EI_CLASS) == 1 && class == ELFCLASS32 ? 4 : 8;
}

/* Files are opened at once, while they are there. */
static void report_modules(struct image *image, struct buffer *lines, struct mapping vdso) {
	char name[32];
	FILE *maps = fmemopen(lines->items, lines->count, "r");
	dwfl_report_begin(image->dwfl);
	if (maps != NULL) {
		dwfl_linux_proc_maps_report(image->dwfl, maps);
		fclose(maps);
	}
	snprintf(name, sizeof(name), "[vdso: %d]", image->thread); /* as libdw wants it */
	dwfl_report_module(image->dwfl, name, vdso.start, vdso.end);
	dwfl_report_end(image->dwfl, NULL, NULL);
	dwfl_getmodules(image->dwfl, adopt, image, 0);
	for (size_t i = 0; i < image->code.count; i++) {
		dwfl_module_getelf(image_file_at(image, image->code.items[i].start), &(Dwarf_Addr){0});
	}
}

static void renew(struct image *image, struct buffer *lines, struct mapping vdso) {
	static const Dwfl_Callbacks callbacks = {.find_elf = find_elf,
	                                         .find_debuginfo = symbols_find_debug_file};
	static const Dwfl_Thread_Callbacks thread_callbacks = {
	    on_next_thread, on_get_thread, on_memory_read,
	    .set_initial_registers = on_initial_registers};
	bool fresh = image->dwfl == NULL;
	if (image->executable == NULL) {
		strip_deleted_mark(image->executable = proc_executable(image->thread));
		image->word_size = word_size_of(image->thread);
	}
	if (image->executable == NULL || (fresh && (image->dwfl = dwfl_begin(&callbacks)) == NULL)) {
		return;
	}
	image->generation++;
	report_modules(image, lines, vdso);
	if (fresh) {
		dwfl_attach_state(image->dwfl, NULL, image->pid, &thread_callbacks, image);
	}
}

bool image_refresh(struct image *image) {
	SCOPED struct buffer lines = {0};
	struct mapping vdso = {0};
	image->thread = proc_living_thread(image->pid);
	if (read_maps(image, &lines, &vdso)) {
		renew(image, &lines, vdso);
	}
	return image->thread != 0;
}

void image_forget(struct image *image) {
	dwfl_end(image->dwfl);
	image->dwfl = NULL;
	buffer_clear(&image->files);
}

void image_finish(struct image *image) {
	dwfl_end(image->dwfl);
	free(image->executable);
	array_finish(&image->code);
	array_finish(&image->files);
}

static int by_address(const void *address, const void *mapping) {
	uint64_t at = *(const uint64_t *)address;
	const struct mapping *range = mapping;
	return (at >= range->end) - (at < range->start);
}

static const struct mapping *mapping_at(const struct image *image, uint64_t address) {
	return array_find(&image->code, &address, by_address);
}

bool image_has_code(const struct image *image, uint64_t address) {
	return mapping_at(image, address) != NULL;
}

Dwfl_Module *image_file_at(const struct image *image, uint64_t address) {
	const struct mapping *mapping = mapping_at(image, address);
	return mapping != NULL && mapping->from_file ? dwfl_addrmodule(image->dwfl, address) : NULL;
}

static bool has_unwind_table(const struct image *image, uint64_t address) {
	Dwfl_Module *module = image_file_at(image, address);
	Dwarf_Addr bias;
	return module != NULL && dwfl_module_eh_cfi(module, &bias) != NULL;
}

struct walk {
	struct image *image;
	struct trace *trace;
	uint64_t sp; /* at or a little below that of the last frame */
};

/* Where there is no table, libdw would follow a frame pointer that is seldom there. */
static int on_frame(Dwfl_Frame *frame, void *data) {
	struct walk *walk = data;
	struct trace *trace = walk->trace;
	Dwarf_Addr pc;
	bool is_exact;
	walk->sp = walk->image->highest_read + walk->image->word_size;
	if (!dwfl_frame_pc(frame, &pc, NULL) || trace->count == MOST_FRAMES ||
	    (trace->count > 0 && !image_has_code(walk->image, pc))) {
		return DWARF_CB_ABORT;
	}
	bool has_table = has_unwind_table(walk->image, pc - (pc != walk->image->start_pc));
	is_exact = pc == walk->image->start_pc ||
	           (has_table && dwfl_frame_pc(frame, &pc, &is_exact) && is_exact);
	trace->addresses[trace->count++] = pc - !is_exact;
	return has_table ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* A thread's first function is libc's, or the program's entry, which calls libc. */
static bool reaches_the_root(const struct image *image, const struct trace *trace) {
	for (size_t i = trace->count > 2 ? trace->count - 2 : 0; i < trace->count; i++) {
		const char *name = dwfl_module_info(dwfl_addrmodule(image->dwfl, trace->addresses[i]), NULL,
		                                    NULL, NULL, NULL, NULL, NULL, NULL);
		if (name != NULL && (strstr(name, "/libc.so") != NULL || strstr(name, "/libc-") != NULL ||
		                     strstr(name, "/libpthread") != NULL)) {
			return true;
		}
	}
	return false;
}

static uint64_t walk_from(struct image *image, uint64_t pc, uint64_t sp, struct trace *trace) {
	struct walk walk = {image, trace, sp};
	size_t before = trace->count;
	image->start_pc = pc;
	image->start_sp = sp;
	image->highest_read = sp - image->word_size;
	trace->whole = dwfl_getthread_frames(image->dwfl, image->pid, on_frame, &walk) == 0 &&
	               trace->count > before + 2 && reaches_the_root(image, trace);
	return walk.sp;
}

/* On x86, by the usual encodings of a call. */
static bool follows_a_call(const struct image *image, uint64_t address) {
	uint8_t code[7];
	if (proc_read_memory(image->thread, address - sizeof(code), code, sizeof(code)) !=
	    sizeof(code)) {
		return false;
	}
	bool calls = code[2] == 0xe8;
	for (size_t i = 0; i + 1 < sizeof(code); i++) {
		calls |= code[i] == 0xff && (code[i + 1] & 0x38) == 0x10;
	}
	return calls;
}

/* Past generated code, or a frame pointer that a sleeping thread does not show, the caller is taken
 * to be the first return address on the stack from which the rest unwinds to its root. */
void image_unwind(struct image *image, const struct snapshot *snapshot, struct trace *trace) {
	*trace = (struct trace){0};
	image->snapshot = snapshot;
	uint64_t sp = walk_from(image, snapshot->pc, snapshot->sp, trace);
	if (trace->count == 0) {
		trace->addresses[trace->count++] = snapshot->pc;
	}
	size_t known = trace->count;
	uint64_t end = (uint64_t)min64((int64_t)(sp + SCANNED_BYTES),
	                               (int64_t)(snapshot->sp + snapshot->stack_size));
	for (int guesses = 0;
	     !trace->whole && sp < end && guesses < MOST_GUESSES && known < MOST_FRAMES;
	     sp += image->word_size) {
		uint64_t word;
		if (read_word(image, sp, &word) && has_unwind_table(image, word) &&
		    follows_a_call(image, word)) {
			guesses++;
			walk_from(image, word - 1, sp + image->word_size, trace);
			trace->count = trace->whole ? trace->count : known;
		}
	}
}

/* The table in .eh_frame_hdr, which gives the start of every function that has unwind data. */
static uint64_t start_by_table(Elf *elf, uint64_t address) {
	size_t size;
	size_t count = 0;
	const char *file = elf_rawfile(elf, &size);
	elf_getphdrnum(elf, &count);
	for (size_t i = 0; file != NULL && i < count; i++) {
		GElf_Phdr header;
		uint32_t entries;
		if (gelf_getphdr(elf, (int)i, &header) == NULL || header.p_type != PT_GNU_EH_FRAME ||
		    header.p_offset > size || size - header.p_offset < 12 ||
		    memcmp(file + header.p_offset, FRAME_TABLE_HEADER, 4) != 0) {
			continue;
		}
		const char *table = file + header.p_offset + 12;
		memcpy(&entries, table - 4, sizeof(entries));
		uint64_t start = 0;
		for (size_t low = 0, high = entries <= (size - header.p_offset - 12) / 8 ? entries : 0;
		     low < high;) {
			size_t middle = (low + high) / 2;
			int32_t offset;
			memcpy(&offset, table + 8 * middle, sizeof(offset));
			uint64_t each = header.p_vaddr + (uint64_t)(int64_t)offset;
			if (each <= address) {
				start = each;
				low = middle + 1;
			} else {
				high = middle;
			}
		}
		return start;
	}
	return 0;
}

uint64_t module_function_start(Dwfl_Module *module, uint64_t address) {
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(module, &bias);
	uint64_t start = elf != NULL ? start_by_table(elf, address - bias) : 0;
	GElf_Off offset;
	GElf_Sym symbol;
	if (start != 0) {
		return start + bias;
	}
	return dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL) != NULL &&
	               offset < symbol.st_size
	           ? address - offset
	           : 0;
}
