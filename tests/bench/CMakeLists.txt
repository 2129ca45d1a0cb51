add_executable(generate generate.c)
target_link_libraries(generate PRIVATE lnt_model)
