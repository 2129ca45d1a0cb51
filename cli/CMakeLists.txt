lnt_folder(cli USES model os analysis ingest store engine measure profile report digest
           EXCEPT "^(main.c|manual/)")

add_executable(lnt-analyze main.c)
target_link_libraries(lnt-analyze PRIVATE lnt_cli lnt_model lnt_os lnt_analysis lnt_store lnt_engine lnt_report)
target_compile_definitions(lnt-analyze PRIVATE LNT_VERSION="${PROJECT_VERSION}")
set_target_properties(lnt-analyze PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS lnt-analyze)
