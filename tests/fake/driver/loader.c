/* A loader library that keeps its function pointers in variables named after the functions. */

#include <dlfcn.h>
#include <stddef.h>

void (*glDrawArrays)(unsigned mode, int first, int count);

__attribute__((noinline)) static void store(void *function) {
	glDrawArrays = function;
}

int loader_draw(void *driver) {
	store(dlsym(driver, "glDrawArrays"));
	glDrawArrays(0, 0, 100);
	return dlsym(RTLD_DEFAULT, "glDrawArrays") == &glDrawArrays;
}
