#ifndef CLI_FILES_TYPED_TEXT_H
#define CLI_FILES_TYPED_TEXT_H

/* Files that people write in an editor. */

#include "util/buffer.h"

/* Gives the text as UTF-8. `noun` is what the file should be. Says what goes wrong. */
bool typed_text_read(struct buffer *text, const char *path, const char *noun, unsigned most_mib);

/* Ends the next line, however it ends in the file, and moves past it. A no-break space or a byte
 * order mark becomes a space. */
char *typed_text_take_line(char **rest);

#endif
