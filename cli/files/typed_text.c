#include "cli/files/typed_text.h"

#include <fcntl.h>
#include <iconv.h>

#include "util/message.h"
#include "util/scope.h"

/* Notepad and PowerShell save UTF-16. Its first character is a mark, or else plain. */
static void convert_from_utf16(struct buffer *text) {
	const unsigned char *first = (const void *)text->items;
	bool is_little = text->count >= 2 && ((first[0] == 0xff && first[1] == 0xfe) || first[1] == 0);
	bool is_big = text->count >= 2 && ((first[0] == 0xfe && first[1] == 0xff) || first[0] == 0);
	if (is_little == is_big) {
		return;
	}
	struct buffer plain = {0};
	size_t left = text->count;
	size_t room = 2 * left;
	char *from = text->items;
	char *to = buffer_room(&plain, room);
	iconv_t converter = iconv_open("UTF-8", is_little ? "UTF-16LE" : "UTF-16BE");
	iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	plain.count = (size_t)(to - plain.items);
	array_finish(left == 0 ? text : &plain);
	*text = left == 0 ? plain : *text;
}

bool typed_text_read(struct buffer *text, const char *path, const char *noun, unsigned most_mib) {
	enum { BLOCK = 1 << 16 };
	size_t most = (size_t)most_mib << 20;
	SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = -1;
	while (fd >= 0 && text->count <= most &&
	       (got = read(fd, buffer_room(text, BLOCK), BLOCK)) > 0) {
		text->count += (size_t)got;
	}
	if (got < 0) {
		say("%s: %s", path, strerror(errno));
		return false;
	}
	if (text->count > most) {
		say("%s: is larger than the %u MiB that a %s may have", path, most_mib, noun);
		return false;
	}
	convert_from_utf16(text);
	bool is_text = strlen(buffer_text(text)) == text->count;
	if (!is_text) {
		say("%s: is not text, and so no %s", path, noun);
	}
	return is_text;
}

char *typed_text_take_line(char **rest) {
	static const char *const blanks[] = {"\xc2\xa0", "\xef\xbb\xbf"};
	char *line = *rest;
	char *end = line + strcspn(line, "\r\n");
	*rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
	char *to = line;
	for (const char *from = line; from < end; to++) {
		size_t length = 0;
		for (size_t i = 0; i < LENGTH(blanks); i++) {
			length = strncmp(from, blanks[i], strlen(blanks[i])) == 0 ? strlen(blanks[i]) : length;
		}
		*to = (char)(length > 0 ? ' ' : *from);
		from += length > 0 ? length : 1;
	}
	*to = '\0';
	return line;
}
