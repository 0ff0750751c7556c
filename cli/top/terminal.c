#include "cli/top/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>
#include <wchar.h>

#include "report/render/table.h"
#include "util/message.h"
#include "util/text.h"

static volatile sig_atomic_t told_to_end;
static attr_t attributes[INK_COUNT] = {
    [INK_BOLD] = A_BOLD, [INK_FAINT] = A_DIM, [INK_ACCENT] = A_BOLD};
static bool has_unicode;

static void note_signal(int number) {
	(void)number;
	told_to_end = true;
}

bool terminal_open(void) {
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		say("top needs a terminal (over ssh, use ssh -t); for text, use glprof ctl status or "
		    "summary");
		return false;
	}
	setlocale(LC_CTYPE, "");
	has_unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	setlocale(LC_CTYPE, "C.UTF-8");
	const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
	for (size_t i = 0; i < LENGTH(signals); i++) {
		sigaction(signals[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
	}
	if (newterm(NULL, stdout, stdin) == NULL) {
		say("the terminal type \"%s\" is unknown here; try TERM=xterm", or_empty(getenv("TERM")));
		return false;
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	if (wants_colour(stdout) && has_colors() && start_color() == OK && use_default_colors() == OK) {
		const short colours[INK_COUNT] = {
		    [INK_ACCENT] = COLOR_CYAN, [INK_WARNING] = COLOR_RED, [INK_BAR] = COLOR_BLUE};
		for (short ink = INK_ACCENT; ink < (short)INK_COUNT; ink++) {
			init_pair(ink, colours[ink], -1);
			attributes[ink] |= COLOR_PAIR(ink);
		}
	}
	return true;
}

void terminal_leave(void) {
	endwin();
}

struct terminal_size terminal_clear(void) {
	erase();
	return (struct terminal_size){LINES, COLS};
}

int terminal_put(int row, int column, enum ink ink, const char *format, ...) {
	SCOPED struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	text_format_printable(&text, format, arguments);
	va_end(arguments);
	attrset(attributes[ink]);
	wchar_t character;
	int size;
	for (const char *at = buffer_text(&text); (size = mbtowc(&character, at, MB_CUR_MAX)) > 0;
	     at += size) {
		bool shows = wcwidth(character) > 0 && (has_unicode || size == 1);
		int width = shows ? wcwidth(character) : 1;
		if (column + width <= COLS) {
			mvaddnwstr(row, column, shows ? &character : L"?", 1);
		}
		column += width;
	}
	return column;
}

void terminal_put_block(int row, int column, enum ink ink, int eighths) {
	const wchar_t *blocks = has_unicode ? L" ▁▂▃▄▅▆▇█" : L" ..::####";
	attrset(attributes[ink]);
	mvaddnwstr(row, column, &blocks[min64(max64(eighths, 0), 8)], 1);
}

void terminal_show(void) {
	refresh();
}

int terminal_key(int ms) {
	timeout(told_to_end ? 0 : ms);
	int key = getch();
	return told_to_end ? PRESSED_QUIT : key == ERR ? PRESSED_NOTHING : key;
}
