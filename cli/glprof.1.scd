glprof(1)

# NAME

glprof - tell where the GPU time of an OpenGL program goes

# SYNOPSIS

*glprof* _command_ [_option_...]

LD_PRELOAD=libglprof.so _program_

# DESCRIPTION

glprof times the draws and dispatches of an unmodified OpenGL or OpenGL ES program while it runs,
and writes a compressed report with a line for each frame. Its commands record, summarise, convert
and compare such reports. *why* experiments on the program to find what would make it faster.

# EXIT STATUS

*run* and *record* exit with the status of their program. The other commands exit with 2 on a usage error or
unusable input. *diff* exits with 1 if the new side is slower, different or broken, and *doctor* for a failed
check. *ab* exits with 1 if it is slower or different, and *nightly* also if it is broken; both exit with 125 for whatever they cannot judge. Any command
exits with 125 if a disk is full or read-only.

# SEE ALSO

The manual, in share/doc/glprof/docs under the installation's prefix.

# COMMANDS
