#include "report/analyze/titles.h"

#include "report/format/read/compat.h"
#include "util/text.h"

#define WORDS_A_TITLE 3
#define HASH_DIGITS 6
#define SMALLEST_SHADOW_MAP 256 /* that has colours */
#define MAIN_SHARE 0.66         /* of a pass's calls */
#define TIMES "\xc3\x97"

struct word {
	const char *text;
	size_t length;
	json_int_t shaders; /* that have it */
	enum { WORD_SWITCH, WORD_SAMPLER, WORD_UNIFORM, WORD_CONSTANT } kind;
};

static struct word first_word(const struct titles *titles, const char *text) {
	text += strspn(text, " ");
	size_t length = strcspn(text, " ");
	return (struct word){
	    text, length,
	    .shaders = json_integer_value(json_object_getn(titles->word_counts, text, length))};
}

/* Those that say most come first. */
#define EACH_WORD(word, titles, description) \
	for (int list = 0; list < 4; list++) \
		for (struct word word = first_word( \
		         titles, or_empty((const char *[]){ \
		                     (description)->defines, (description)->samplers, \
		                     (description)->uniforms, (description)->constants}[list])); \
		     (word).length > 0; (word) = first_word(titles, (word).text + (word).length))

void titles_add(struct titles *titles, const struct description *description) {
	if (titles->positions == NULL) {
		titles->positions = json_object();
		titles->word_counts = json_object();
	}
	/* A target may be described again, when it has got other attachments. */
	if (titles_find(titles, description->name) != NULL && description->attachments == NULL) {
		return;
	}
	json_decref(titles->namesakes);
	titles->namesakes = NULL;
	titles->shaders += description->kind == DESCRIBES_SHADER;
	EACH_WORD(word, titles, description) {
		json_object_setn_new_nocheck(titles->word_counts, word.text, word.length,
		                             json_integer(word.shaders + 1));
	}
	array_add(&titles->descriptions, *description);
	json_object_set_new_nocheck(titles->positions, description->name,
	                            json_integer((json_int_t)titles->descriptions.count));
}

void titles_finish(struct titles *titles) {
	array_finish(&titles->descriptions);
	json_decref(titles->positions);
	json_decref(titles->word_counts);
	json_decref(titles->namesakes);
	intern_table_finish(&titles->strings);
}

static const struct description *find(const struct titles *titles, const char *name,
                                      size_t length) {
	json_int_t position = json_integer_value(json_object_getn(titles->positions, name, length));
	return position > 0 ? &titles->descriptions.items[position - 1] : NULL;
}

const struct description *titles_find(const struct titles *titles, const char *name) {
	return find(titles, name, strlen(name));
}

struct description titles_describe(const struct titles *titles, const char *name, enum key key) {
	const struct description *found = titles_find(titles, name);
	struct description description = found != NULL ? *found : (struct description){.name = name};
	if (description.kind == DESCRIBES_UNSAID) {
		compat_describe(&description, key);
	}
	return description;
}

static const char *keep(struct titles *titles, struct buffer *title, const char *otherwise) {
	const char *kept =
	    title->count > 0 ? intern(&titles->strings, title->items, title->count, SIZE_MAX) : NULL;
	array_finish(title);
	return kept != NULL ? kept : otherwise;
}

/* A constant, such as PI, says little. */
static json_int_t commonness(struct word word) {
	return word.shaders + (word.kind == WORD_CONSTANT ? 2 : 0);
}

/* Shaders that are shared with OpenGL ES define these away. */
static bool is_qualifier(struct word word) {
	static const char *const qualifiers[] = {"lowp", "mediump", "highp"};
	return name_index(qualifiers, LENGTH(qualifiers), word.text, word.length) >= 0;
}

/* Keeps the rarest, and of those the first. */
static void offer(struct word best[WORDS_A_TITLE], struct word word) {
	for (int i = 0; i < WORDS_A_TITLE; i++) {
		if (best[i].length == 0 || commonness(word) < commonness(best[i])) {
			memmove(best + i + 1, best + i, (size_t)(WORDS_A_TITLE - i - 1) * sizeof(*best));
			best[i] = word;
			return;
		}
	}
}

/* A pipeline's name joins those of its programs. */
static void add_shader(struct buffer *out, const struct titles *titles, const char *name) {
	struct word best[WORDS_A_TITLE] = {0};
	struct word switches[WORDS_A_TITLE] = {0};
	for (; *name != '\0'; name += strcspn(name, "+"), name += *name == '+') {
		const struct description *description = find(titles, name, strcspn(name, "+"));
		if (description == NULL) {
			continue;
		}
		EACH_WORD(word, titles, description) {
			if (((size_t)word.shaders < titles->shaders || titles->shaders == 1) &&
			    !is_qualifier(word)) {
				word.kind = list;
				offer(best, word);
				if (word.kind == WORD_SWITCH) {
					offer(switches, word);
				}
			}
		}
	}
	/* A switch that a few shaders share, such as SMAA, names the effect that they make up. */
	if (switches->length > 0 && (size_t)switches->shaders <= titles->shaders / 4 &&
	    commonness(*switches) > commonness(best[WORDS_A_TITLE - 1])) {
		memmove(best + 1, best, (WORDS_A_TITLE - 1) * sizeof(*best));
		best[0] = *switches;
	}
	for (int i = 0; i < WORDS_A_TITLE && best[i].length > 0; i++) {
		buffer_printf(out, "%s%.*s", i == 0 ? "shader with " : ", ", (int)best[i].length,
		              best[i].text);
	}
}

static void find_namesakes(struct titles *titles) {
	titles->namesakes = json_object();
	for (size_t i = 0; i < titles->descriptions.count; i++) {
		SCOPED struct buffer title = {0};
		if (titles->descriptions.items[i].kind == DESCRIBES_SHADER) {
			add_shader(&title, titles, titles->descriptions.items[i].name);
			if (json_object_get(titles->namesakes, buffer_text(&title)) == NULL) {
				json_object_set_new_nocheck(titles->namesakes, title.items, json_array());
			}
			json_array_append_new(json_object_get(titles->namesakes, title.items),
			                      json_integer((json_int_t)i));
		}
	}
}

static bool has_word(const char *text, struct word word) {
	for (const char *at = text;
	     at != NULL && (at = memmem(at, strlen(at), word.text, word.length)) != NULL; at++) {
		if ((at == text || at[-1] == ' ') && strchr(" ", at[word.length]) != NULL) {
			return true;
		}
	}
	return false;
}

/* Variants of one source have the same words. They differ in the values of their defines; and those
 * that do not, in their hashes. */
static void add_difference(struct buffer *title, struct titles *titles, const char *name) {
	const struct description *own = titles_find(titles, name);
	if (titles->namesakes == NULL) {
		find_namesakes(titles);
	}
	json_auto_t *rivals = json_copy(json_object_get(titles->namesakes, buffer_text(title)));
	int added = 0;
	for (struct word word = first_word(titles, own != NULL ? or_empty(own->values) : "");
	     word.length > 0 && added < WORDS_A_TITLE;
	     word = first_word(titles, word.text + word.length)) {
		size_t before = json_array_size(rivals);
		for (size_t i = before; i-- > 0;) {
			if (!has_word(titles->descriptions.items[json_integer_value(json_array_get(rivals, i))]
			                  .values,
			              word)) {
				json_array_remove(rivals, i);
			}
		}
		if (json_array_size(rivals) < before) {
			buffer_printf(title, "%s%.*s",
			              title->count == 0 ? "shader with "
			              : added == 0      ? "; "
			                                : ", ",
			              (int)word.length, word.text);
			added++;
		}
	}
	if (json_array_size(rivals) > 1 && title->count > 0) {
		buffer_printf(title, " (%.*s)", HASH_DIGITS, name);
	}
}

static void add_material(struct buffer *out, const struct description *material) {
	if (material->list != 0) {
		buffer_printf(out, "display list %u", material->list);
	}
	if (material->texture != 0) {
		buffer_printf(out, "%stexture %u", out->count > 0 ? " with " : "", material->texture);
	}
	if (material->texture != 0 && material->width != 0) {
		buffer_printf(out, " (%u" TIMES "%u)", material->width, material->height);
	}
	if (out->count == 0) {
		buffer_printf(out, "%s at %s",
		              material->short_lived ? "short-lived textures and lists" : "untextured draws",
		              or_empty(material->site));
	}
}

const char *title_of_program(struct titles *titles, const char *name, const char *label) {
	struct buffer title = {0};
	if (or_empty(label)[0] != '\0') {
		return label;
	}
	struct description description = titles_describe(titles, name, KEY_PROGRAM);
	if (description.kind == DESCRIBES_MATERIAL) {
		add_material(&title, &description);
	} else {
		add_shader(&title, titles, name);
		add_difference(&title, titles, name);
	}
	return keep(titles, &title, name);
}

static double draws_of(const struct item_stats *stats, const char *target) {
	bool counts = stats->id.keys[KEY_TARGET] == target && stats->id.mixed == 0 &&
	              stats->id.category == CATEGORY_RENDER;
	return counts ? item_stats_calls(stats) : 0;
}

/* An item with the value of that key that most of a target's draws have, or NULL. The first pass
 * is Boyer and Moore's majority vote. */
static const struct item_stats *main_item(const struct item_totals *totals, const char *target,
                                          enum key key) {
	const struct item_stats *leader = NULL;
	double lead = 0;
	EACH_ITEM(stats, totals) {
		double draws = draws_of(stats, target);
		lead += leader != NULL && leader->id.keys[key] == stats->id.keys[key] ? draws : -draws;
		if (lead < 0) {
			leader = stats;
			lead = -lead;
		}
	}
	if (leader == NULL) {
		return NULL;
	}
	double own = 0;
	double all = 0;
	EACH_ITEM(stats, totals) {
		all += draws_of(stats, target);
		own += stats->id.keys[key] == leader->id.keys[key] ? draws_of(stats, target) : 0;
	}
	return own > MAIN_SHARE * all && leader->id.keys[key] != NULL ? leader : NULL;
}

static bool is_square(const struct titles *titles, const char *target) {
	struct description description = titles_describe(titles, or_empty(target), KEY_TARGET);
	return description.kind == DESCRIBES_FRAMEBUFFER && description.width == description.height;
}

/* A shader that lights the scene speaks of shadows too, but it draws elsewhere as well. */
static bool makes_shadows(const struct titles *titles, const char *program,
                          const struct item_totals *totals) {
	const struct description *shader = titles_find(titles, or_empty(program));
	bool makes = shader != NULL && (strcasestr(or_empty(shader->samplers), "shadow") != NULL ||
	                                strcasestr(or_empty(shader->uniforms), "shadow") != NULL ||
	                                strcasestr(or_empty(shader->defines), "shadow") != NULL);
	for (const struct item_stats *stats = totals->items; makes && stats != NULL;
	     stats = stats->hh.next) {
		makes = stats->id.keys[KEY_PROGRAM] != program || stats->id.mixed != 0 ||
		        is_square(titles, stats->id.keys[KEY_TARGET]);
	}
	return makes;
}

bool target_is_shadow_map(const struct titles *titles, const char *name,
                          const struct item_totals *totals) {
	struct description target = titles_describe(titles, name, KEY_TARGET);
	if (!is_square(titles, name)) {
		return false;
	}
	bool is = strcmp(or_empty(target.attachments), DEPTH_ONLY) == 0;
	for (const struct item_stats *stats = totals->items;
	     !is && target.width >= SMALLEST_SHADOW_MAP && stats != NULL; stats = stats->hh.next) {
		is =
		    draws_of(stats, name) > 0 && makes_shadows(titles, stats->id.keys[KEY_PROGRAM], totals);
	}
	return is;
}

const char *title_of_target(struct titles *titles, const char *name,
                            const struct item_totals *totals) {
	struct description target = titles_describe(titles, name, KEY_TARGET);
	const char *kind = target.kind == DESCRIBES_WINDOW ? "the window" : target.attachments;
	struct buffer title = {0};
	if (kind == NULL || target.width == 0) {
		return name;
	}
	buffer_printf(&title, "%s, %u" TIMES "%u", kind, target.width, target.height);
	const struct item_stats *group = main_item(totals, name, KEY_GROUP);
	const struct item_stats *program = main_item(totals, name, KEY_PROGRAM);
	if (group != NULL) {
		buffer_printf(&title, " (%s)", group->id.keys[KEY_GROUP]);
	} else if (target_is_shadow_map(titles, name, totals)) {
		buffer_add_text(&title, " (probably a shadow map)");
	} else if (program != NULL && target.kind != DESCRIBES_WINDOW) {
		buffer_printf(
		    &title, " (%s)",
		    title_of_program(titles, program->id.keys[KEY_PROGRAM], program->id.keys[KEY_LABEL]));
	}
	return keep(titles, &title, name);
}
