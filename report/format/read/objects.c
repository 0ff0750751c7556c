#include "report/format/read/objects.h"

#include "util/hash.h"

#define ENDING_SLOTS 4096
#define MAX_ENDING 480

#define MOST_FOLLOWED 128 /* fields; a frame has the most */

/* The last members of an object, up to its brace, if they are all of the kind that repeats. */
struct ending {
	int64_t values[MAX_FIELDS];
	uint32_t fields; /* a bit for each that it has */
	size_t length;
	char text[MAX_ENDING];
};

/* What earlier objects of a type were like. It saves time if later ones are alike, and changes no
 * result. */
struct type_cache {
	const struct object_type *type;
	struct type_cache *next;
	void *blank;
	uint32_t required;
	const struct field *follower[MOST_FOLLOWED]; /* the field that last came after each */
	struct ending *endings;                      /* NULL until one is met */
};

void object_reader_finish(struct object_reader *reader) {
	intern_table_finish(&reader->strings);
	while (reader->caches != NULL) {
		struct type_cache *cache = reader->caches;
		reader->caches = cache->next;
		free(cache->blank);
		free(cache->endings);
		free(cache);
	}
}

static const char *scan_interned(struct object_reader *reader, struct scanner *scanner) {
	struct slice text = scan_string(scanner);
	return intern(&reader->strings, text.text, text.length, SIZE_MAX);
}

static int scan_keyword(struct scanner *scanner, const struct field *field) {
	struct slice word = scan_string(scanner);
	int index = name_index(field->words, field->word_count, word.text, word.length);
	if (index < 0) {
		scanner_fail(scanner, "\"%s\" has the unknown value \"%.*s\"", field->name,
		             (int)min64((int64_t)word.length, 40), word.text);
		return 0;
	}
	return index;
}

/* Other tools name more flags than glprof does; unknown names are passed over. */
static unsigned scan_bits(struct scanner *scanner, const struct field *field) {
	struct slice list = scan_string(scanner);
	unsigned bits = 0;
	for (size_t start = 0, i = 0; i <= list.length; i++) {
		if (i == list.length || list.text[i] == '|') {
			int index = name_index(field->words, field->word_count, list.text + start, i - start);
			bits |= index >= 0 ? 1U << index : 0;
			start = i + 1;
		}
	}
	return bits;
}

static int64_t scan_duration(struct scanner *scanner, const struct field *field) {
	int64_t ns = scan_ms(scanner);
	if (ns > MAX_DURATION_NS) {
		scanner_fail(scanner, "\"%s\" is too long to be true", field->name);
		return 0;
	}
	return ns;
}

static inline int64_t scan_value(struct object_reader *reader, struct scanner *scanner,
                                 const struct field *field) {
	switch (field->type) {
	case FIELD_NUMBER:
		return (int64_t)scan_uint(scanner,
		                          field->size == sizeof(uint32_t) ? UINT32_MAX : INT64_MAX);
	case FIELD_MOMENT:
		return scan_ms(scanner);
	case FIELD_DURATION:
		return scan_duration(scanner, field);
	case FIELD_TEXT:
		return (int64_t)(uintptr_t)scan_interned(reader, scanner);
	case FIELD_KEYWORD:
		return scan_keyword(scanner, field);
	case FIELD_BITS:
		return scan_bits(scanner, field);
	default:
		return scan_bool(scanner);
	}
}

void object_scan_field(struct object_reader *reader, struct scanner *scanner,
                       const struct field *field, void *object) {
	if (field != NULL) {
		field_set(field, object, scan_value(reader, scanner, field));
	} else {
		scan_skip(scanner);
	}
}

/* Returns the field's bit if the member gave it a value. */
static inline uint32_t scan_unless_null(struct object_reader *reader, struct scanner *scanner,
                                        const struct object_type *type, const struct field *field,
                                        void *object) {
	if (scan_null(scanner)) {
		return 0;
	}
	object_scan_field(reader, scanner, field, object);
	return field != NULL ? 1U << (field - type->fields) : 0;
}

struct type_cache *object_begin(struct object_reader *reader, const struct object_type *type,
                                void *object) {
	struct type_cache *cache = reader->caches;
	while (cache != NULL && cache->type != type) {
		cache = cache->next;
	}
	if (cache == NULL) {
		cache = xcalloc(1, sizeof(*cache));
		*cache = (struct type_cache){type, reader->caches, .blank = xcalloc(1, type->size)};
		reader->caches = cache;
		object_init(type, cache->blank);
		EACH_FIELD (field, type) {
			cache->required |= field->traits & FIELD_REQUIRED ? 1U << (field - type->fields) : 0;
		}
	}
	memcpy(object, cache->blank, type->size);
	return cache;
}

static void refuse_missing(struct scanner *scanner, const struct object_type *type,
                           uint32_t missing) {
	if (missing != 0) {
		scanner_fail(scanner, "%s needs \"%s\"", type->noun,
		             type->fields[__builtin_ctz(missing)].name);
	}
}

bool object_next_member(struct type_cache *cache, struct scanner *scanner, size_t index,
                        const struct field **field) {
	const struct field **follower =
	    *field != NULL ? &cache->follower[(*field - cache->type->fields) % MOST_FOLLOWED] : NULL;
	const struct field *guess = follower != NULL ? *follower : NULL;
	if (guess != NULL && memcmp(scanner->at, guess->prefix, PREFIX_LENGTH(guess)) == 0) {
		scanner->at += PREFIX_LENGTH(guess);
		scanner->key = (struct slice){guess->name, guess->name_length};
		*field = guess;
		return true;
	}
	if (!scan_member(scanner, index)) {
		return false;
	}
	*field = field_find(cache->type, scanner->key.text, scanner->key.length);
	if (follower != NULL) {
		*follower = *field;
	}
	return true;
}

/* The text from `start` to the next brace, or none if that is far. */
static struct slice up_to_brace(const struct scanner *scanner, const char *start) {
	const char *brace = memchr(start, '}', (size_t)min64(MAX_ENDING, scanner->end - start));
	return (struct slice){start, brace != NULL ? (size_t)(brace + 1 - start) : 0};
}

static void recall_ending(const struct ending *ending, const struct object_type *type,
                          void *object) {
	for (uint32_t fields = ending->fields; fields != 0; fields &= fields - 1) {
		field_set(&type->fields[__builtin_ctz(fields)], object,
		          ending->values[__builtin_ctz(fields)]);
	}
}

static void keep_ending(struct ending *ending, const struct object_type *type, const void *object,
                        struct slice text) {
	EACH_FIELD (field, type) {
		ending->values[field - type->fields] = field_get(field, object);
	}
	ending->length = text.length;
	memcpy(ending->text, text.text, text.length);
}

/* Returns a bit for each field that the object has. */
static uint32_t scan_members(struct object_reader *reader, struct type_cache *cache,
                             struct scanner *scanner, void *object) {
	const struct field *field = NULL;
	struct ending *ending = NULL; /* the slot of the text from the first field that repeats */
	struct slice text = {0};
	uint32_t before = 0;
	uint32_t seen = 0;
	bool all_repeat = true;
	const char *start = scanner->at;
	for (size_t i = 0; object_next_member(cache, scanner, i, &field); i++, start = scanner->at) {
		bool repeats = field != NULL && field->traits & FIELD_REPEATS;
		if (repeats && ending == NULL) {
			text = up_to_brace(scanner, start);
			if (cache->endings == NULL) {
				cache->endings = xcalloc(ENDING_SLOTS, sizeof(*ending));
			}
			ending = &cache->endings[XXH3_64bits(start, text.length) % ENDING_SLOTS];
			if (text.length > 0 && ending->length == text.length &&
			    memcmp(ending->text, start, text.length) == 0) {
				recall_ending(ending, cache->type, object);
				scanner->at = start + text.length;
				return seen | ending->fields;
			}
			before = seen;
			seen = 0;
		}
		all_repeat &= repeats || ending == NULL;
		seen |= scan_unless_null(reader, scanner, cache->type, field, object);
	}
	if (ending != NULL && all_repeat && scanner->fault == SCAN_OK &&
	    scanner->at == text.text + text.length) {
		ending->fields = seen;
		keep_ending(ending, cache->type, object, text);
	}
	return before | seen;
}

void object_scan(struct object_reader *reader, struct scanner *scanner,
                 const struct object_type *type, void *object) {
	struct type_cache *cache = object_begin(reader, type, object);
	refuse_missing(scanner, type, cache->required & ~scan_members(reader, cache, scanner, object));
}
