add_executable(scene scene.c shapes.c bypass.c)
target_link_libraries(scene PRIVATE scenes)

add_executable(lengthen lengthen.c)
target_link_libraries(lengthen PRIVATE reports)
