cmake_minimum_required(VERSION 3.18)
project(lnt-analyze VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Tells what really got slower in nightly benchmarks")

option(LNT_WERROR "Treat compiler warnings as errors" OFF)
find_path(CMOCKA_HEADERS cmocka.h)
if(CMOCKA_HEADERS)
    set(have_cmocka ON)
endif()
option(LNT_TESTS "Build the tests, which need cmocka" ${have_cmocka})
set(LNT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_70
                        GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_70)
# Fused multiply-add would make the last digit of a figure depend on the processor.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -ffp-contract=off -fno-math-errno)
add_link_options(LINKER:--as-needed)
if(LNT_WERROR)
    add_compile_options(-Werror)
endif()
if(LNT_SANITIZE)
    add_compile_options(-fsanitize=${LNT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${LNT_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/Folder.cmake)

# Each folder uses only folders that come before it.
foreach(folder model os analysis store ingest profile engine measure report digest cli
               digest/mailer cli/manual)
    add_subdirectory(${folder})
endforeach()

if(LNT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

include(cmake/Package.cmake)
