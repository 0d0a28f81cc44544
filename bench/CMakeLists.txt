find_library(BENCHMARK_LIBRARY benchmark)
find_path(BENCHMARK_HEADERS benchmark/benchmark.h)
if(NOT BENCHMARK_LIBRARY OR NOT BENCHMARK_HEADERS)
  message(STATUS "Flue: building without Google Benchmark, so with no flue-bench")
  return()
endif()
enable_language(CXX)
file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_executable(flue-bench ${sources})
target_include_directories(flue-bench SYSTEM PRIVATE ${BENCHMARK_HEADERS})
# machine.c vectorises its loops with `omp simd`, and must also build without OpenMP.
target_compile_options(flue-bench PRIVATE -fopenmp-simd -Wno-unknown-pragmas
  $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_link_libraries(flue-bench PRIVATE flue_tools flue_internals ${BENCHMARK_LIBRARY}
  $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
flue_warnings(flue-bench)

# The programs that time other libraries' Poisson solvers. Only the target `peers` builds them.
find_library(FFTW_THREADS_LIBRARY fftw3f_omp)
find_library(HYPRE_LIBRARY HYPRE)
find_path(HYPRE_HEADERS HYPRE.h PATH_SUFFIXES hypre)
pkg_check_modules(PEER_NEEDS QUIET IMPORTED_TARGET fftw3f mpi-c)
if(FFTW_THREADS_LIBRARY AND HYPRE_LIBRARY AND HYPRE_HEADERS AND PEER_NEEDS_FOUND AND OpenMP_C_FOUND)
  add_custom_target(peers)
  add_dependencies(peers flue-bench)
  foreach(peer fftw hypre)
    add_executable(peer-${peer} EXCLUDE_FROM_ALL peers/${peer}.c)
    target_include_directories(peer-${peer} SYSTEM PRIVATE ${HYPRE_HEADERS})
    target_link_libraries(peer-${peer} PRIVATE flue_tools ${FFTW_THREADS_LIBRARY} ${HYPRE_LIBRARY}
      PkgConfig::PEER_NEEDS OpenMP::OpenMP_C)
    flue_warnings(peer-${peer})
    add_dependencies(peers peer-${peer})
  endforeach()
endif()
