# A program of its own, so that no other command pays for loading GMime and libcurl.
lnt_folder(mailer USES model digest PACKAGES gmime-3.0 libcurl EXCEPT main.c)

add_executable(lnt-analyze-mailer main.c)
target_link_libraries(lnt-analyze-mailer PRIVATE lnt_mailer lnt_model lnt_digest)
set_target_properties(lnt-analyze-mailer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS lnt-analyze-mailer DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/lnt-analyze)

# The main program is built with it, and finds the installed one from its own place.
add_dependencies(lnt-analyze lnt-analyze-mailer)
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/lnt-analyze)
set_property(SOURCE ../send.c TARGET_DIRECTORY lnt_digest
             PROPERTY COMPILE_DEFINITIONS LNT_LIBEXEC="${installed}")
