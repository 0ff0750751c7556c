#ifndef CLI_DOCTOR_DOCTOR_H
#define CLI_DOCTOR_DOCTOR_H

#include <stdbool.h>

/* Prints a line for each check of the install and the driver. Returns false if one fails. */
bool doctor_check(void);

#endif
