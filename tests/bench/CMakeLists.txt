add_executable(generate generate.c)
target_link_libraries(generate PRIVATE lnt_model)
add_executable(experiments experiments.c)
target_link_libraries(experiments PRIVATE lnt_store lnt_model)
