#include <string.h>

#include "report/format/secrets.h"

/* Each name is followed by a space. */
static const char names[] =
    /* Mesa's manual and source, at 25.0, less those that only say where a log goes. */
    "ACO_DEBUG AGX_MESA_DEBUG AMD_DEBUG AMD_TEX_ANISO ANV_ALWAYS_BINDLESS "
    "ANV_DISABLE_SECONDARY_CMD_BUFFER_CALLS ANV_ENABLE_PIPELINE_CACHE ANV_NO_GPL "
    "ANV_PRIMITIVE_REPLICATION_MAX_VIEWS ANV_QUEUE_THREAD_DISABLE ANV_SPARSE ANV_SPARSE_USE_TRTT "
    "ANV_USERSPACE_RELOCS ASAHI_MESA_DEBUG D3D12_DEBUG DRAW_FSE DRAW_NO_FSE DRAW_USE_LLVM "
    "DRIRC_CONFIGDIR DRI_NO_MSAA DRI_PRIME DRI_PRIME_DEBUG DXIL_DEBUG EGL_PLATFORM "
    "ETNA_MESA_DEBUG FD_GPU_TRACEPOINT FD_MESA_DEBUG GALLIUM_DDEBUG GALLIUM_DRIVER "
    "GALLIUM_DUMP_CPU GALLIUM_HUD GALLIUM_NOOP GALLIUM_NOSSE GALLIUM_OVERRIDE_CPU_CAPS "
    "GALLIUM_PIPE_SEARCH_DIR GALLIUM_PRINT_OPTIONS GALLIUM_THREAD GALLIUM_TRACE GALLIUM_TRACE_TC "
    "GALLIVM_DEBUG GALLIVM_PERF I915_DEBUG I915_DUMP_CMD I915_NO_HW INTEL_BLACKHOLE_DEFAULT "
    "INTEL_DEBUG INTEL_DECODE INTEL_EXTENDED_METRICS INTEL_FORCE_PROBE INTEL_GPU_TRACEPOINT "
    "INTEL_MEASURE INTEL_MODIFIER_OVERRIDE INTEL_NO_HW INTEL_PRECISE_TRIG INTEL_SIMD_DEBUG "
    "IR3_SHADER_DEBUG LIBGL_ALWAYS_INDIRECT LIBGL_ALWAYS_SOFTWARE LIBGL_DEBUG LIBGL_DRI2_DISABLE "
    "LIBGL_DRI3_DISABLE LIBGL_DRIVERS_PATH LIBGL_KOPPER_DISABLE LIBGL_KOPPER_DRI2 "
    "LIBGL_NO_DRAWARRAYS LIBGL_SHOW_FPS LIMA_CTX_NUM_PLB LIMA_DEBUG LIMA_PLB_MAX_BLK "
    "LIMA_PLB_PP_STREAM_CACHE_SIZE LIMA_PPIR_FORCE_SPILLING LP_DEBUG LP_FORCE_SSE2 "
    "LP_NATIVE_VECTOR_WIDTH LP_NO_RAST LP_NUM_THREADS LP_PERF MESA_BACK_BUFFER "
    "MESA_D3D12_DEFAULT_ADAPTER_NAME MESA_DEBUG MESA_DISK_CACHE_MULTI_FILE "
    "MESA_DISK_CACHE_SINGLE_FILE MESA_DRICONF_EXECUTABLE_OVERRIDE MESA_EXTENSION_MAX_YEAR "
    "MESA_EXTENSION_OVERRIDE MESA_GLES_VERSION_OVERRIDE MESA_GLSL MESA_GLSL_CACHE_DISABLE "
    "MESA_GLSL_VERSION_OVERRIDE MESA_GLX_ALPHA_BITS MESA_GLX_DEPTH_BITS MESA_GLX_FORCE_ALPHA "
    "MESA_GL_VERSION_OVERRIDE MESA_GPU_TRACES MESA_LOADER_DRIVER_OVERRIDE MESA_NO_DITHER "
    "MESA_NO_ERROR MESA_NO_MINMAX_CACHE MESA_PROCESS_NAME MESA_RGB_VISUAL MESA_SHADER_CACHE_DIR "
    "MESA_SHADER_CACHE_DISABLE MESA_SHADER_CACHE_MAX_SIZE MESA_SHADER_CACHE_SHOW_STATS "
    "MESA_SHADER_READ_PATH MESA_VK_ABORT_ON_DEVICE_LOSS MESA_VK_DEVICE_SELECT "
    "MESA_VK_DEVICE_SELECT_DEBUG MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE "
    "MESA_VK_ENABLE_SUBMIT_THREAD MESA_VK_VERSION_OVERRIDE MESA_VK_WSI_HEADLESS_SWAPCHAIN "
    "MESA_VK_WSI_PRESENT_MODE MESA_XSYNC NAK_DEBUG NIR_DEBUG NIR_SKIP NOUVEAU_MESA_DEBUG "
    "NOUVEAU_USE_ZINK NVK_DEBUG NVK_I_WANT_A_BROKEN_VULKAN_DRIVER PAN_MESA_DEBUG R600_DEBUG "
    "R600_DEBUG_COMPUTE R600_DUMP_SHADERS R600_HYPERZ R600_NIR_DEBUG R600_TEX_ANISO RADEON_DEBUG "
    "RADV_DEBUG RADV_FORCE_FAMILY RADV_FORCE_VRS RADV_PERFTEST RADV_PROFILE_PSTATE RADV_TEX_ANISO "
    "SOFTPIPE_DEBUG ST_DEBUG SVGA_DEBUG SVGA_EXTRA_LOGGING SVGA_FORCE_SWTNL SVGA_NO_LOGGING "
    "SVGA_NO_SWTNL TGSI_PRINT_SANITY TU_DEBUG TU_GPU_TRACEPOINT V3D_DEBUG VC4_DEBUG VIRGL_DEBUG "
    "VK_DRIVER_FILES VK_ICD_FILENAMES VK_INSTANCE_LAYERS VK_LOADER_LAYERS_ENABLE ZINK_DEBUG "
    "ZINK_DESCRIPTORS ZINK_INLINE_UNIFORMS "
    /* Those that only Mesa's source names, or only that of 22.3. */
    "GALLIUM_HUD_PERIOD GALLIUM_HUD_SCALE GALLIUM_HUD_VISIBLE MESA_COMPUTE_PBO "
    "MESA_DISK_CACHE_DATABASE MESA_DISK_CACHE_READ_ONLY_FOZ_DBS MESA_GLSL_CACHE_DIR "
    "MESA_GLSL_CACHE_MAX_SIZE MESA_MVP_DP4 MESA_NO_SHADER_REPLACEMENT MESA_VERBOSE "
    "ZINK_USE_LAVAPIPE "
    /* Mesa's driconf options for OpenGL, which it also reads from the environment. */
    "adaptive_sync alias_shader_extension allow_compressed_fallback allow_draw_out_of_order "
    "allow_extra_pp_tokens allow_glsl_120_subset_in_110 allow_glsl_builtin_const_expression "
    "allow_glsl_builtin_variable_redeclaration allow_glsl_compat_shaders "
    "allow_glsl_cross_stage_interpolation_mismatch allow_glsl_extension_directive_midshader "
    "allow_glsl_relaxed_es allow_higher_compat_version allow_invalid_glx_destroy_window "
    "allow_multisampled_copyteximage allow_rgb10_configs allow_vertex_texture_bias "
    "always_flush_cache always_have_depth_buffer disable_arb_gpu_shader5 "
    "disable_blend_func_extended disable_glsl_line_continuations disable_throttling "
    "disable_uniform_array_resize do_dce_before_clip_cull_analysis dual_color_blend_by_location "
    "force_compat_profile force_compat_shaders force_direct_glx_context "
    "force_gl_depth_component_type_int force_gl_map_buffer_synchronized force_gl_renderer "
    "force_gl_vendor force_glsl_abs_sqrt force_glsl_extensions_warn force_glsl_version "
    "force_integer_tex_nearest force_protected_content_check "
    "glsl_correct_derivatives_after_discard glsl_ignore_write_to_readonly_var glsl_zero_init "
    "glthread_nop_check_framebuffer_status glx_extension_override ignore_discard_framebuffer "
    "ignore_map_unsynchronized indirect_gl_extension_override intel_enable_wa_14018912822 "
    "intel_sampler_route_to_lsc keep_native_window_glx_drawable limit_trig_input_range "
    "lower_depth_range_rate mesa_extension_override mesa_glthread mesa_glthread_driver "
    "mesa_no_error override_vram_size radeonsi_alt_hiz_logic radeonsi_aux_debug "
    "radeonsi_cache_rb_gl2 radeonsi_clamp_div_by_zero radeonsi_clear_lds radeonsi_dcc_msaa "
    "radeonsi_debug_disassembly radeonsi_dump_shader_binary radeonsi_force_use_fma32 "
    "radeonsi_fp16 radeonsi_halt_shaders radeonsi_inline_uniforms radeonsi_max_vram_map_size "
    "radeonsi_no_infinite_interp radeonsi_sync_compile radeonsi_tc_max_cpu_storage_size "
    "radeonsi_vrs2x2 radeonsi_vs_fetch_always_opencode radeonsi_zerovram reuse_gl_names "
    "transcode_astc transcode_etc vblank_mode vs_position_always_invariant "
    "vs_position_always_precise "
    /* NVIDIA's README, and libglvnd. */
    "__EGL_VENDOR_LIBRARY_DIRS __EGL_VENDOR_LIBRARY_FILENAMES __GLX_VENDOR_LIBRARY_NAME "
    "__GL_ALLOW_FXAA_USAGE __GL_ALLOW_UNOFFICIAL_PROTOCOL __GL_APPLICATION_PROFILE "
    "__GL_ConformantBlitFramebufferScissor __GL_DOOM3 __GL_ExtensionStringVersion "
    "__GL_FORCE_INDIRECT __GL_FSAA_MODE __GL_GSYNC_ALLOWED __GL_HEAP_ALLOC_LIMIT "
    "__GL_IGNORE_GLSL_EXT_REQS __GL_LOG_MAX_ANISO __GL_MaxFramesAllowed __GL_OpenGLImageSettings "
    "__GL_SHADER_DISK_CACHE __GL_SHADER_DISK_CACHE_PATH __GL_SHADER_DISK_CACHE_SIZE "
    "__GL_SHADER_DISK_CACHE_SKIP_CLEANUP __GL_SHARPEN_ENABLE __GL_SHARPEN_IGNORE_FILM_GRAIN "
    "__GL_SHARPEN_VALUE __GL_SHOW_GRAPHICS_OSD __GL_SINGLE_THREADED __GL_SORT_FBCONFIGS "
    "__GL_SYNC_DISPLAY_DEVICE __GL_SYNC_TO_VBLANK __GL_THREADED_OPTIMIZATIONS __GL_VRR_ALLOWED "
    "__GL_WRITE_TEXT_SECTION __GL_YIELD __NV_DISABLE_EXPLICIT_SYNC __NV_PRIME_RENDER_OFFLOAD "
    "__NV_PRIME_RENDER_OFFLOAD_PROVIDER __VK_LAYER_NV_optimus ";

bool is_driver_variable(const char *name, size_t length) {
	for (const char *each = names; *each != '\0'; each = strchr(each, ' ') + 1) {
		if (strcspn(each, " ") == length && memcmp(each, name, length) == 0) {
			return true;
		}
	}
	return false;
}
