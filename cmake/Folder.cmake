find_package(PkgConfig REQUIRED)

# Links `target` to the named pkg-config packages.
function(lnt_use_packages target scope)
    foreach(package IN LISTS ARGN)
        if(NOT TARGET PkgConfig::${package})
            pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
        endif()
        target_link_libraries(${target} ${scope} PkgConfig::${package})
    endforeach()
endfunction()

# Makes the current folder the library lnt_NAME.
#
#   USES       the folders whose headers it may include; any other include fails to compile,
#              also of a folder that one of these uses
#   PACKAGES   pkg-config packages
#   LIBRARIES  libraries that have no pkg-config file
#   EXCEPT     a regular expression for the sources that are no part of the library
#
# Each file assets/NAME.EXT is embedded as `extern const char lnt_asset_NAME_EXT[]`.
function(lnt_folder name)
    cmake_parse_arguments(ARG "" EXCEPT "USES;PACKAGES;LIBRARIES" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
    if(ARG_EXCEPT)
        list(FILTER sources EXCLUDE REGEX ${ARG_EXCEPT})
    endif()

    file(GLOB assets CONFIGURE_DEPENDS assets/*)
    foreach(asset IN LISTS assets)
        get_filename_component(file ${asset} NAME)
        string(MAKE_C_IDENTIFIER lnt_asset_${file} symbol)
        set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
        add_custom_command(OUTPUT ${symbol}.c DEPENDS ${asset} ${script}
            COMMAND ${CMAKE_COMMAND} -DINPUT=${asset} -DSYMBOL=${symbol} -P ${script})
        list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    endforeach()

    # The include path holds a link to this folder alone, not the whole repository.
    set(include ${CMAKE_CURRENT_BINARY_DIR}/include)
    file(MAKE_DIRECTORY ${include})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include}/${name} SYMBOLIC)

    add_library(lnt_${name} STATIC ${sources})
    set_property(GLOBAL APPEND PROPERTY LNT_FOLDERS lnt_${name})
    target_include_directories(lnt_${name} PUBLIC ${include})
    list(TRANSFORM ARG_USES PREPEND lnt_)
    target_link_libraries(lnt_${name} PRIVATE ${ARG_USES} PUBLIC ${ARG_LIBRARIES})
    lnt_use_packages(lnt_${name} PUBLIC ${ARG_PACKAGES})
endfunction()
