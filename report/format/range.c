#include "report/format/range.h"

#include "util/text.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define SPACES " \t"
#define MOST_SECONDS 1000000000

/* The length of the mark's name that `text` begins with; 0 if there is none. */
static size_t mark_length(const char *text) {
	size_t length = strspn(text, LETTERS) > 0 ? strspn(text, LETTERS "0123456789_.") : 0;
	return length < MARK_SIZE ? length : 0;
}

bool mark_is_valid(const char *name) {
	return mark_length(name) > 0 && name[mark_length(name)] == '\0';
}

bool marks_have(const char *marks, const char *name) {
	for (const char *at = or_empty(marks); *at != '\0'; at += strspn(at, " ")) {
		size_t length = strcspn(at, " ");
		if (length == strlen(name) && memcmp(at, name, length) == 0) {
			return true;
		}
		at += length;
	}
	return false;
}

/* Returns the text after it, or NULL. An empty end is open. */
static const char *take_end(struct range_end *end, const char *text) {
	text += strspn(text, SPACES);
	size_t length = mark_length(text);
	if (length > 0) {
		end->kind = RANGE_MARK;
		memcpy(end->mark, text, length);
		text += length;
	} else if (text_take_digits(&text, &end->value) > 0 || *text == '.') {
		end->kind = RANGE_FRAME;
	}
	if (end->kind == RANGE_FRAME && (*text == '.' || *text == 's' || *text == 'S')) {
		uint64_t ns = end->value * NS_PER_S;
		text += *text == '.';
		for (uint64_t step = NS_PER_S / 10; *text >= '0' && *text <= '9'; step /= 10) {
			ns += step * (uint64_t)(*text++ - '0');
		}
		if ((*text != 's' && *text != 'S') || end->value >= MOST_SECONDS) {
			return NULL;
		}
		*end = (struct range_end){RANGE_TIME, .value = ns};
		text++;
	}
	return text + strspn(text, SPACES);
}

bool range_end_parse(struct range_end *end, const char *text) {
	struct range_end parsed = {0};
	text = take_end(&parsed, text);
	if (text == NULL || *text != '\0' || parsed.kind == RANGE_OPEN) {
		return false;
	}
	*end = parsed;
	return true;
}

/* A count or a time alone is the run's beginning. A mark alone lasts until the next one, but play
 * lasts to the end. */
static struct range range_of_one_end(struct range_end end) {
	if (end.kind != RANGE_MARK) {
		return (struct range){{end.kind, .value = 0}, .to = end};
	}
	if (strcasecmp(end.mark, "all") == 0) {
		return (struct range){0};
	}
	return (struct range){end,
	                      .to.kind = strcmp(end.mark, PLAY_MARK) == 0 ? RANGE_OPEN : RANGE_MARK};
}

bool range_parse(struct range *range, const char *text) {
	struct range parsed = {0};
	text = take_end(&parsed.from, text);
	if (text == NULL || parsed.from.kind == RANGE_OPEN) {
		return false;
	}
	if (*text == '-') {
		text = take_end(&parsed.to, text + 1);
		parsed.to.value += parsed.to.kind == RANGE_FRAME;
	} else {
		parsed = range_of_one_end(parsed.from);
	}
	bool counts = parsed.to.kind == RANGE_FRAME || parsed.to.kind == RANGE_TIME;
	if (text == NULL || *text != '\0' ||
	    (counts && parsed.from.kind == parsed.to.kind && parsed.from.value >= parsed.to.value)) {
		return false;
	}
	*range = parsed;
	return true;
}

void range_pass_marks(struct range *range, const char *marks) {
	bool has_begun = range->from.kind != RANGE_MARK || range->from.passed;
	if (marks != NULL) {
		range->to.passed |=
		    has_begun && (range->to.mark[0] == '\0' || marks_have(marks, range->to.mark));
		range->from.passed |= marks_have(marks, range->from.mark);
	}
}

static bool is_reached(const struct range_end *end, uint64_t number, int64_t elapsed_ns) {
	return end->kind == RANGE_MARK
	           ? end->passed
	           : (end->kind == RANGE_TIME ? (uint64_t)elapsed_ns : number) >= end->value;
}

bool range_has(struct range *range, uint64_t number, int64_t start_ns) {
	if (!range->has_origin) {
		range->has_origin = true;
		range->origin_ns = start_ns;
	}
	int64_t elapsed_ns = max64(start_ns - range->origin_ns, 0);
	return is_reached(&range->from, number, elapsed_ns) &&
	       (range->to.kind == RANGE_OPEN || !is_reached(&range->to, number, elapsed_ns));
}
