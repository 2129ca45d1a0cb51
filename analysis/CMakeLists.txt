lnt_folder(analysis USES model PACKAGES gsl LIBRARIES m)
# Lets the loops marked `omp simd` add in any order, so that they use vector instructions.
target_compile_options(lnt_analysis PUBLIC -fopenmp-simd PRIVATE -fno-trapping-math)
# Where it cannot, as under a sanitizer, clang would warn.
target_compile_options(lnt_analysis PRIVATE $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
