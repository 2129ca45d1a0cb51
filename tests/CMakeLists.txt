# Each tests/FOLDER/test_NAME.c is a cmocka program linked to src/FOLDER.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(lnt_test_support STATIC ${support})
target_include_directories(lnt_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(lnt_test_support PUBLIC lnt_model)
lnt_use_packages(lnt_test_support PUBLIC cmocka)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS tests)
    get_filename_component(folder ${source} DIRECTORY)
    string(REGEX REPLACE "/test_(.*)\\.c$" "_\\1" name ${source})
    # The folder's other sources are helpers that its tests share.
    file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
    add_executable(test_${name} ${source} ${helpers})
    target_link_libraries(test_${name} PRIVATE lnt_${folder} lnt_test_support)
    add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
    get_filename_component(folder ${folder} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
