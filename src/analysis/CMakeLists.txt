lnt_folder(analysis USES model PACKAGES gsl LIBRARIES m)
# Lets the loops marked `omp simd` add in any order, so that they use vector instructions.
target_compile_options(lnt_analysis PRIVATE -fopenmp-simd -fno-trapping-math)
