#include "preload/link/rebind.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "preload/link/loader.h"
#include "preload/link/providers.h"
#include "util/array.h"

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

struct binding {
	void **slot;
	int hook;
	bool variable, read_only;
};

/* Bindings are first collected, because the loader may not be asked while it lists modules. */
struct scan {
	ARRAY(struct binding) bindings;
	const struct dl_phdr_info *module;
	const ElfW(Dyn) * dynamic;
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

static void scan_table(struct scan *scan, long address_tag, long size_tag, size_t first) {
	const relocation *table = dynamic_address(scan, address_tag);
	const ElfW(Sym) *symbols = dynamic_address(scan, DT_SYMTAB);
	const char *names = dynamic_address(scan, DT_STRTAB);
	size_t count = dynamic_value(scan, size_tag) / sizeof(*table);
	for (size_t i = first; i < count; i++) {
		const ElfW(Sym) *symbol = &symbols[RELOCATION_SYMBOL(table[i].r_info)];
		const char *name = names + symbol->st_name;
		struct binding binding = {
		    .slot = (void **)(scan->module->dlpi_addr + table[i].r_offset),
		    .hook = name[0] == 'g' || name[0] == 'e' ? hook_find(name) : -1,
		    .variable = ELF32_ST_TYPE(symbol->st_info) == STT_OBJECT,
		};
		if (binding.hook < 0) {
			continue;
		}
		bool imported = symbol->st_shndx == SHN_UNDEF &&
		                IS_TABLE_SLOT(RELOCATION_TYPE(table[i].r_info)) &&
		                hook_table[binding.hook].role == HOOK_ROLE_WINDOW;
		if ((binding.variable || imported) &&
		    protection_of(scan->module, (uintptr_t)binding.slot, &binding.read_only) & PF_W &&
		    array_reserve(&scan->bindings, scan->bindings.count + 1)) {
			scan->bindings.items[scan->bindings.count++] = binding;
		}
	}
}

static int scan_module(struct dl_phdr_info *module, size_t size, void *data) {
	(void)size;
	struct scan *scan = data;
	for (int i = 0; i < module->dlpi_phnum; i++) {
		if (module->dlpi_phdr[i].p_type == PT_DYNAMIC) {
			scan->module = module;
			scan->dynamic = (const ElfW(Dyn) *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
			scan_table(scan, DT_TABLE, DT_TABLE_SIZE, dynamic_value(scan, DT_TABLE_RELATIVE));
			scan_table(scan, DT_JMPREL, DT_PLTRELSZ, 0);
		}
	}
	return 0;
}

/* Returns what the slot should hold, or NULL to leave it. */
static void *target_of(const struct binding *binding) {
	const char *name = hook_table[binding->hook].symbol;
	struct loaded_module module;
	/* Asking the loader also waits for another thread that is still loading the module. */
	void *first = loader_symbol(RTLD_DEFAULT, name);
	if (!loader_module_at(binding->slot, &module)) {
		return NULL;
	}
	if (binding->variable) {
		void *own = *binding->slot == (void *)hook_export(binding->hook)
		                ? loader_symbol_in(module.path, name)
		                : NULL;
		return own != NULL && loader_is_variable(own) ? own : NULL;
	}
	bool preloaded = !loader_is_ours(first) && loader_module_at(first, &module) &&
	                 module.path[0] != '\0' && !loader_is_variable(first);
	return preloaded ? (void *)hook_thunk_for(binding->hook, (gl_function)first) : NULL;
}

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

void rebind_new_modules(void) {
	static atomic_uint loads_seen;
	static atomic_flag busy = ATOMIC_FLAG_INIT;
	unsigned loads = (unsigned)loader_counts().loads;
	if (loads == loads_seen || atomic_flag_test_and_set(&busy)) {
		return;
	}
	struct scan scan = {0};
	dl_iterate_phdr(scan_module, &scan);
	for (size_t i = 0; i < scan.bindings.count; i++) {
		void *target = target_of(&scan.bindings.items[i]);
		if (target != NULL && target != *scan.bindings.items[i].slot) {
			write_slot(&scan.bindings.items[i], target);
		}
	}
	array_finish(&scan.bindings);
	loads_seen = loads;
	atomic_flag_clear(&busy);
}
