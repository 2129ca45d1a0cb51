# A program, run by the build, that writes the man pages and the completions from the commands.
add_executable(write-manual main.c)
target_link_libraries(write-manual PRIVATE lnt_cli lnt_model lnt_engine lnt_report)

set(out ${PROJECT_BINARY_DIR}/manual)
add_custom_command(OUTPUT ${out}/commands.md COMMAND write-manual ${out} DEPENDS write-manual)
add_custom_target(manual ALL DEPENDS ${out}/commands.md)

install(DIRECTORY ${out}/man1 TYPE MAN)
install(FILES ${out}/lnt-analyze.bash RENAME lnt-analyze
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${out}/_lnt-analyze DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
