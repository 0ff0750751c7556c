#ifndef CLI_TOP_TERMINAL_H
#define CLI_TOP_TERMINAL_H

/* The whole terminal, through ncurses. Whatever passes through here cannot control it. */

#include "util/common.h"

enum ink { INK_PLAIN, INK_BOLD, INK_FAINT, INK_ACCENT, INK_WARNING, INK_BAR, INK_COUNT };

enum { PRESSED_NOTHING = -1, PRESSED_QUIT = 'q' };

/* Says why, if it fails. */
bool terminal_open(void);

/* Gives the terminal back as it was. A later terminal_show() takes it again. */
void terminal_leave(void);

struct terminal_size {
	int rows, columns;
};

/* Starts a new picture. */
struct terminal_size terminal_clear(void);

/* Adds to that row, cut at the edge. Returns the next column. */
int terminal_put(int row, int column, enum ink ink, const char *format, ...) PRINTF(4, 5);

/* A cell that is filled from below to so many eighths. */
void terminal_put_block(int row, int column, enum ink ink, int eighths);
void terminal_show(void);

/* Waits up to that long. A signal to end gives PRESSED_QUIT, and a new size some other key. */
int terminal_key(int ms);

#endif
