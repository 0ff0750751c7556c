# What reads and presents reports. The model and write/ are part of `core`.
add_folder_library(reports format/read format/json analyze finding compare why render render/json render/trace
	render/page)
target_link_libraries(reports PUBLIC core PkgConfig::ZLIB PkgConfig::JANSSON PkgConfig::SMARTCOLS
	PkgConfig::DW PkgConfig::PNG PkgConfig::PROTOBUF_C ${CMAKE_DL_LIBS} Threads::Threads m)

add_custom_command(OUTPUT perfetto.pb-c.c perfetto.pb-c.h
	COMMAND "${PROTOC_C}" "--c_out=${CMAKE_CURRENT_BINARY_DIR}" perfetto.proto
	DEPENDS render/trace/perfetto.proto
	WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/render/trace"
	VERBATIM)
target_sources(reports PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/perfetto.pb-c.c")
target_include_directories(reports SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

set(page "${CMAKE_CURRENT_BINARY_DIR}/page.html")
set(assemble "${CMAKE_CURRENT_SOURCE_DIR}/render/page/web/Assemble.cmake")
file(GLOB page_sources CONFIGURE_DEPENDS render/page/web/*.js render/page/web/page.*)
add_custom_command(OUTPUT "${page}"
	COMMAND ${CMAKE_COMMAND} "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/render/page/web"
		"-DDYGRAPHS=${DYGRAPHS}" "-DOUTPUT=${page}" -P "${assemble}"
	DEPENDS ${page_sources} "${assemble}"
	VERBATIM)
set_source_files_properties(render/page/page.c PROPERTIES
	OBJECT_DEPENDS "${page}" COMPILE_DEFINITIONS PAGE_TEMPLATE="${page}")
