#include "tests/support/test.h"

#define MAX_SCENARIOS 128

static struct {
	const char *name;
	void (*run)(int variant);
} scenarios[MAX_SCENARIOS];
static size_t scenario_count;

void scenario_add(const char *name, void (*run)(int variant)) {
	EXPECT(scenario_count < MAX_SCENARIOS);
	for (size_t i = 0; i < scenario_count; i++) {
		EXPECT(strcmp(name, scenarios[i].name) != 0);
	}
	scenarios[scenario_count].name = name;
	scenarios[scenario_count++].run = run;
}

void scenario_main(int argc, char **argv) {
	for (size_t i = 0; argc > 1 && i < scenario_count; i++) {
		if (strcmp(argv[1], scenarios[i].name) == 0) {
			scenarios[i].run(argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0);
			exit(0);
		}
	}
	EXPECT(argc == 1);
}

#ifdef SCENARIOS_ONLY
int main(int argc, char **argv) {
	scenario_main(argc, argv);
	return 2;
}
#endif
