#include "gl/drivers.h"

#include <fnmatch.h>

const char *const driver_trait_texts[DRIVER_TRAIT_COUNT] = {
    "it renders on the CPU, so events end with a flush or a wait",
    "its timestamps do not bracket compute, so dispatches cannot be timed",
    "a barrier only sets flags, so its time falls to the next call",
    "it renders in tiles, so only whole passes are timed",
    "asking for a timestamp waits for it, so glprof asks a fence first",
    "its clock cannot be read cheaply and truly, so start times are worked out from timestamps",
};

/* Every row that fits counts, since a layered driver names the one under it. The sources are
 * functions in Mesa's src/gallium/drivers. docs/drivers.md says which drivers were also run. */
static const struct {
	const char *renderer, *vendor; /* patterns */
	unsigned traits;
} drivers[] = {
    {"*llvmpipe*", "*", TRAIT_SOFTWARE},
    {"*softpipe*", "*", TRAIT_SOFTWARE},
    {"*lavapipe*", "*", TRAIT_SOFTWARE},
    {"*swrast*", "*", TRAIT_SOFTWARE},
    {"*SwiftShader*", "*", TRAIT_SOFTWARE},
    {"*Software Rasterizer*", "*", TRAIT_SOFTWARE},
    {"*SWR (*", "*", TRAIT_SOFTWARE},
    /* iris_create_query and iris_launch_grid use different batches, as do their kin in crocus. */
    {"*Mesa Intel*", "*", TRAIT_COMPUTE_APART},
    /* si_memory_barrier. Older versions leave their own name out. */
    {"*radeonsi*", "*", TRAIT_LATE_BARRIERS},
    {"AMD *DRM 3.*", "*", TRAIT_LATE_BARRIERS},
    /* timestamp_resume stamps the last tile; fd_launch_grid has a batch of its own. */
    {"*", "freedreno", TRAIT_TILER | TRAIT_COMPUTE_APART},
    {"*Adreno*", "*", TRAIT_TILER},
    /* agx_end_query stamps the end of the active batches. agx_get_query_result always waits. */
    {"*Apple M*", "*", TRAIT_TILER},
    {"Apple M*", "*", TRAIT_POLL_BLOCKS},
    /* panfrost_emit_write_timestamp submits the batch. panfrost_get_query_result always waits. */
    {"*Mali*", "*", TRAIT_TILER},
    {"*Panfrost*", "*", TRAIT_POLL_BLOCKS},
    /* v3d_end_query_pipe submits all jobs. */
    {"*V3D *", "*", TRAIT_TILER},
    /* d3d12_get_timestamp waits for a query; so does zink_get_timestamp on some devices. */
    {"D3D12 *", "*", TRAIT_NO_CLOCK},
    {"zink *", "*", TRAIT_NO_CLOCK},
    /* Its get_timestamp is the guest's CPU clock, while stamps are the host's. */
    {"virgl*", "*", TRAIT_NO_CLOCK},
};

unsigned driver_traits_of(const char *renderer, const char *vendor) {
	unsigned traits = 0;
	for (size_t i = 0; i < LENGTH(drivers); i++) {
		if (fnmatch(drivers[i].renderer, renderer, 0) == 0 &&
		    fnmatch(drivers[i].vendor, vendor, 0) == 0) {
			traits |= drivers[i].traits;
		}
	}
	/* In software glprof waits anyway, and needs the clock. */
	return traits & TRAIT_SOFTWARE ? TRAIT_SOFTWARE : traits;
}
