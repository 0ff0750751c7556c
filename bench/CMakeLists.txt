add_executable(scene scene.c shapes.c)
target_link_libraries(scene PRIVATE scenes ${CMAKE_DL_LIBS})

add_executable(limited limited.c)
target_link_libraries(limited PRIVATE scenes core)

add_executable(weights weights.c)
target_compile_options(weights PRIVATE -O2 -fomit-frame-pointer)
target_link_libraries(weights PRIVATE scenes core)

add_executable(game game.c)
target_link_libraries(game PRIVATE scenes m)

add_executable(lengthen lengthen.c)
target_link_libraries(lengthen PRIVATE reports)

foreach(name knockout plant turns)
	add_library(${name} MODULE ${name}.c)
	target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
	target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
