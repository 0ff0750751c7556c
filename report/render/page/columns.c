#include "report/render/page/columns.h"

#include "report/render/page/page.h"
#include "report/render/page/texts.h"

json_t *column_take(struct column *column) {
	size_t count = column->count;
	size_t alike = 0;
	column->count = 0;
	while (alike < count && column->items[alike] == column->items[0]) {
		alike++;
	}
	if (alike == count) {
		return json_integer(count > 0 ? column->items[0] : 0);
	}
	json_t *list = json_array();
	for (size_t i = 0; i < count; i++) {
		push_integer(list, column->items[i]);
	}
	return page_freeze(list);
}
