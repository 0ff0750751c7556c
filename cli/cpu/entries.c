#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>

#include "cli/cpu/calls.h"
#include "cli/process/proc.h"

#define LOOK_BACK 64
#define MOST_HOPS 4

struct search {
	const struct image *image;
	struct buffer *out;
	struct buffer lookups;
	uint64_t caller;
};

static int32_t offset_at(const uint8_t *code) {
	int32_t offset;
	memcpy(&offset, code, sizeof(offset));
	return offset;
}

static uint64_t word_at(const struct image *image, uint64_t address) {
	uint64_t word = 0;
	proc_read_memory(image->thread, address, &word, image->word_size);
	return word;
}

static bool is_gl_name(const char *name) {
	name += name[0] == 'e';
	return name[0] == 'g' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

static bool add_if_entry(struct search *search, uint64_t address) {
	char key[48];
	snprintf(key, sizeof(key), "\n%d %" PRIx64 " ", proc_inner_pid(search->image->pid), address);
	const char *name = strstr(buffer_text(&search->lookups), key);
	Dwfl_Module *module = dwfl_addrmodule(search->image->dwfl, address);
	GElf_Off offset = 0;
	GElf_Sym symbol;
	name = name != NULL ? name + strlen(key)
	       : module != NULL
	           ? dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL)
	           : NULL;
	if (name == NULL || offset != 0 || !is_gl_name(name)) {
		return false;
	}
	buffer_add(search->out, name, strcspn(name, "\n@"));
	return true;
}

/* What position-independent i386 code keeps in a register. */
static uint64_t offset_table_of(const struct search *search) {
	Dwfl_Module *module = dwfl_addrmodule(search->image->dwfl, search->caller);
	Dwarf_Addr bias;
	Elf *elf = module != NULL ? dwfl_module_getelf(module, &bias) : NULL;
	for (Elf_Scn *section = NULL; elf != NULL && (section = elf_nextscn(elf, section)) != NULL;) {
		GElf_Shdr header;
		GElf_Dyn entry;
		Elf_Data *data = gelf_getshdr(section, &header) != NULL && header.sh_type == SHT_DYNAMIC
		                     ? elf_getdata(section, NULL)
		                     : NULL;
		for (int i = 0; data != NULL && gelf_getdyn(data, i, &entry) != NULL; i++) {
			if (entry.d_tag == DT_PLTGOT) {
				return entry.d_un.d_ptr + bias;
			}
		}
	}
	return 0;
}

/* The address in an instruction with a ModRM byte and 32 more bits, which ends at `end`; or 0. */
static uint64_t operand_of(const struct search *search, const uint8_t *modrm, uint64_t end) {
	uint64_t offset = (uint64_t)(int64_t)offset_at(modrm + 1);
	if (search->image->word_size == 8) {
		return (*modrm & 0xc7) == 0x05 ? end + offset : 0;
	}
	return (*modrm & 0xc7) == 0x05   ? (uint32_t)offset
	       : (*modrm & 0xc0) == 0x80 ? (uint32_t)(offset_table_of(search) + offset)
	                                 : 0;
}

/* Follows pointers, and stubs that only jump through one. */
static bool follow(struct search *search, uint64_t address) {
	for (int hop = 0; address != 0 && hop < MOST_HOPS; hop++) {
		uint8_t code[16] = {0};
		if (!image_has_code(search->image, address)) {
			address = word_at(search->image, address);
			continue;
		}
		if (add_if_entry(search, address)) {
			return true;
		}
		proc_read_memory(search->image->thread, address, code, sizeof(code));
		size_t at = memcmp(code, "\xf3\x0f\x1e", 3) == 0 ? 4 : 0; /* endbr */
		at += code[at] == 0xf2;                                   /* bnd */
		bool jumps = code[at] == 0xff && (code[at + 1] & 0x38) == 0x20;
		address = jumps ? operand_of(search, code + at + 1, address + at + 6) : 0;
	}
	return false;
}

/* A call through a register: that was loaded from a variable shortly before. */
static void follow_register(struct search *search, const uint8_t *code, uint64_t first) {
	for (int at = LOOK_BACK - 8; (code[LOOK_BACK - 2] == 0xff) && at >= 0; at--) {
		bool loads = (code[at] == 0x8b || code[at] == 0x8d) &&
		             (code[at + 1] >> 3 & 7) == (code[LOOK_BACK - 1] & 7);
		uint64_t address = loads ? operand_of(search, code + at + 1, first + (uint64_t)at + 6) : 0;
		if (address != 0) {
			follow(search, address);
			return;
		}
	}
}

void entry_add_name(struct buffer *out, const struct image *image, uint64_t return_address,
                    const char *lookups) {
	struct search search = {image, out, .caller = return_address};
	uint8_t code[LOOK_BACK];
	const uint8_t *end = code + LOOK_BACK;
	if (proc_read_memory(image->thread, return_address - LOOK_BACK, code, LOOK_BACK) != LOOK_BACK) {
		return;
	}
	file_read(&search.lookups, lookups);
	uint64_t target = return_address + (uint64_t)(int64_t)offset_at(end - 4);
	bool found =
	    (end[-5] == 0xe8 && follow(&search, image->word_size == 4 ? (uint32_t)target : target)) ||
	    (end[-6] == 0xff && (end[-5] & 0x38) == 0x10 &&
	     follow(&search, operand_of(&search, end - 5, return_address)));
	if (!found) {
		follow_register(&search, code, return_address - LOOK_BACK);
	}
	array_finish(&search.lookups);
}
