#include "preload/link/replay.h"

const struct replay_library *replay;
