#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "cli/base/command.h"

extern const struct command run_command, record_command, why_command, summary_command,
    export_command, html_command, tracy_command, diff_command, ab_command, nightly_command,
    history_command, top_command, ctl_command, doctor_command;

#endif
