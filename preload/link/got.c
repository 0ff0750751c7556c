#include "preload/link/got.h"

#include <sys/mman.h>
#include <unistd.h>

#include "preload/link/providers.h"

#if defined(__x86_64__)
#define IS_TABLE_SLOT(type) ((type) == R_X86_64_GLOB_DAT || (type) == R_X86_64_JUMP_SLOT)
#elif defined(__i386__)
#define IS_TABLE_SLOT(type) ((type) == R_386_GLOB_DAT || (type) == R_386_JMP_SLOT)
#else
#define IS_TABLE_SLOT(type) ((type) == R_AARCH64_GLOB_DAT || (type) == R_AARCH64_JUMP_SLOT)
#endif

#if __ELF_NATIVE_CLASS == 64
typedef Elf64_Rela relocation;
enum { DT_TABLE = DT_RELA, DT_TABLE_SIZE = DT_RELASZ, DT_TABLE_RELATIVE = DT_RELACOUNT };
#define RELOCATION_SYMBOL ELF64_R_SYM
#define RELOCATION_TYPE ELF64_R_TYPE
#else
typedef Elf32_Rel relocation;
enum { DT_TABLE = DT_REL, DT_TABLE_SIZE = DT_RELSZ, DT_TABLE_RELATIVE = DT_RELCOUNT };
#define RELOCATION_SYMBOL ELF32_R_SYM
#define RELOCATION_TYPE ELF32_R_TYPE
#endif

struct scan {
	struct got_list *list;
	const struct dl_phdr_info *module;
	const ElfW(Dyn) * dynamic;
	uintptr_t start, end;
	size_t index; /* the module's place in the loader's list */
};

static uintptr_t dynamic_value(const struct scan *scan, long tag) {
	for (const ElfW(Dyn) *entry = scan->dynamic; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag) {
			return entry->d_un.d_val;
		}
	}
	return 0;
}

/* The loader relocates these entries in place, except in a read-only dynamic section. */
static const void *dynamic_address(const struct scan *scan, long tag) {
	uintptr_t value = dynamic_value(scan, tag);
	return (const void *)(value < scan->module->dlpi_addr ? value + scan->module->dlpi_addr
	                                                      : value);
}

static uintptr_t page_of(uintptr_t address) {
	return address & ~((uintptr_t)getpagesize() - 1);
}

/* Returns the protection of the slot's page as PF_ flags. */
static unsigned protection_of(const struct dl_phdr_info *module, uintptr_t slot, bool *sealed) {
	unsigned flags = 0;
	for (int i = 0; i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
		uintptr_t start = module->dlpi_addr + segment->p_vaddr;
		uintptr_t end = start + segment->p_memsz;
		flags |= segment->p_type == PT_LOAD && slot >= start && slot < end ? segment->p_flags : 0;
		*sealed |= segment->p_type == PT_GNU_RELRO && slot >= page_of(start) && slot < page_of(end);
	}
	return flags;
}

static bool is_listed(const struct got_list *list, const struct binding *binding, const char *name,
                      bool undefined) {
	if (list->only != NULL) {
		return undefined && binding->in_table && strcmp(name, list->only) == 0;
	}
	if (binding->hook < 0) {
		return undefined && binding->in_plugin && strcmp(name, "dlsym") == 0;
	}
	return binding->variable ||
	       (undefined &&
	        (binding->in_plugin ||
	         (binding->in_table && hook_table[binding->hook].role == HOOK_ROLE_WINDOW)));
}

static void scan_table(struct scan *scan, long address_tag, long size_tag, size_t first) {
	const relocation *table = dynamic_address(scan, address_tag);
	const ElfW(Sym) *symbols = dynamic_address(scan, DT_SYMTAB);
	const char *names = dynamic_address(scan, DT_STRTAB);
	size_t count = dynamic_value(scan, size_tag) / sizeof(*table);
	size_t first_modules = scan->list->first_modules;
	for (size_t i = first; i < count; i++) {
		const ElfW(Sym) *symbol = &symbols[RELOCATION_SYMBOL(table[i].r_info)];
		const char *name = names + symbol->st_name;
		struct binding binding = {
		    .slot = (void **)(scan->module->dlpi_addr + table[i].r_offset),
		    .hook = scan->list->only == NULL && (name[0] == 'g' || name[0] == 'e') ? hook_find(name)
		                                                                           : -1,
		    .variable = ELF32_ST_TYPE(symbol->st_info) == STT_OBJECT,
		    .in_table = IS_TABLE_SLOT(RELOCATION_TYPE(table[i].r_info)),
		    .in_plugin = first_modules > 0 && scan->index >= first_modules,
		    .start = scan->start,
		    .end = scan->end,
		};
		if (is_listed(scan->list, &binding, name, symbol->st_shndx == SHN_UNDEF) &&
		    protection_of(scan->module, (uintptr_t)binding.slot, &binding.read_only) & PF_W &&
		    !array_append(&scan->list->bindings, binding)) {
			return;
		}
	}
}

/* The loader adds to the end of its list, and never removes what was there at the start. */
static void allow_for_unloads(struct got_list *list, const struct dl_phdr_info *info) {
	if (list->first_modules > 0 && info->dlpi_subs != list->counts.unloads) {
		list->modules = list->first_modules;
		while (list->bindings.count > 0 &&
		       list->bindings.items[list->bindings.count - 1].in_plugin) {
			list->bindings.count--;
		}
	}
	list->counts = (struct loader_counts){info->dlpi_adds, info->dlpi_subs};
}

static int scan_module(struct dl_phdr_info *module, size_t size, void *data) {
	(void)size;
	struct scan *scan = data;
	if (scan->index == 0) {
		allow_for_unloads(scan->list, module);
	}
	*scan = (struct scan){scan->list, module, .start = UINTPTR_MAX, .index = scan->index};
	for (int i = 0; scan->index >= scan->list->modules && i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
		uintptr_t start = module->dlpi_addr + segment->p_vaddr;
		if (segment->p_type == PT_DYNAMIC) {
			scan->dynamic = (const ElfW(Dyn) *)start;
		} else if (segment->p_type == PT_LOAD) {
			scan->start = start < scan->start ? start : scan->start;
			scan->end = start + segment->p_memsz;
		}
	}
	if (scan->dynamic != NULL) {
		scan_table(scan, DT_TABLE, DT_TABLE_SIZE, dynamic_value(scan, DT_TABLE_RELATIVE));
		scan_table(scan, DT_JMPREL, DT_PLTRELSZ, 0);
	}
	scan->index++;
	return 0;
}

void got_scan(struct got_list *list) {
	struct loader_counts counts = loader_counts();
	if (counts.loads != list->counts.loads || counts.unloads != list->counts.unloads) {
		struct scan scan = {.list = list};
		dl_iterate_phdr(scan_module, &scan);
		list->modules = scan.index;
		list->first_modules = list->first_modules > 0 ? list->first_modules : scan.index;
	}
}

struct access {
	const struct got_list *list;
	const struct binding *binding;
	void *held, *target; /* with no target, it is a read */
	bool done;
};

static void write_slot(const struct binding *binding, void *target) {
	void *page = (void *)page_of((uintptr_t)binding->slot);
	if (binding->read_only && mprotect(page, (size_t)getpagesize(), PROT_READ | PROT_WRITE) != 0) {
		return;
	}
	*binding->slot = target;
	if (binding->read_only) {
		mprotect(page, (size_t)getpagesize(), PROT_READ);
	}
}

static int access_slot(struct dl_phdr_info *info, size_t size, void *data) {
	(void)size;
	struct access *access = data;
	access->done = info->dlpi_subs == access->list->counts.unloads;
	if (access->done && access->target == NULL) {
		access->held = *access->binding->slot;
	} else if (access->done && *access->binding->slot == access->held) {
		write_slot(access->binding, access->target);
	}
	return 1;
}

bool got_read(const struct got_list *list, const struct binding *binding, void **held) {
	struct access access = {.list = list, .binding = binding};
	dl_iterate_phdr(access_slot, &access);
	*held = access.held;
	return access.done;
}

bool got_write(const struct got_list *list, const struct binding *binding, void *held,
               void *target) {
	struct access access = {list, binding, held, target, false};
	dl_iterate_phdr(access_slot, &access);
	return access.done;
}
