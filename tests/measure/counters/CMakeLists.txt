# What tests/e2e/test_counters.py runs. It builds loop.c itself too, for other processors.
foreach(program loop workload)
    add_executable(counters-${program} programs/${program}.c)
    target_link_libraries(counters-${program} PRIVATE lnt_measure lnt_model)
endforeach()
add_library(broken-pmu MODULE programs/broken_pmu.c)
target_compile_options(broken-pmu PRIVATE -fno-sanitize=all)
target_link_options(broken-pmu PRIVATE -fno-sanitize=all)
