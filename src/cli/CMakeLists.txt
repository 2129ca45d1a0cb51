lnt_folder(cli USES model analysis ingest store engine measure profile counters report EXCEPT main.c)

add_executable(lnt-analyze main.c)
target_link_libraries(lnt-analyze PRIVATE lnt_cli)
target_compile_definitions(lnt-analyze PRIVATE LNT_VERSION="${PROJECT_VERSION}")
set_target_properties(lnt-analyze PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS lnt-analyze)
