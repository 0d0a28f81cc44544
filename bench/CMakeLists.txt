find_library(BENCHMARK_LIBRARY benchmark)
find_path(BENCHMARK_HEADERS benchmark/benchmark.h)
find_package(Threads REQUIRED)
flue_try_optional(FLUE_HAS_BENCHMARK NAME "Google Benchmark" LOSS "no flue-bench"
  NEEDS BENCHMARK_LIBRARY BENCHMARK_HEADERS LANGUAGE CXX SOURCES adapter.cpp HEADERS benchmark
  CALL "benchmark::Shutdown()" INCLUDES ${BENCHMARK_HEADERS}
  LIBRARIES ${BENCHMARK_LIBRARY} Threads::Threads)
if(NOT FLUE_HAS_BENCHMARK)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
flue_scene_array(effect_scenes scenes/*.ini embedded)
file(CONFIGURE OUTPUT embedded.c CONTENT "${embedded}")
add_executable(flue-bench ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
target_include_directories(flue-bench SYSTEM PRIVATE ${BENCHMARK_HEADERS})
# machine.c vectorises its loops with `omp simd`, and must also build without OpenMP.
target_compile_options(flue-bench PRIVATE -fopenmp-simd -Wno-unknown-pragmas
  $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_link_libraries(flue-bench PRIVATE flue_tools flue_internals ${BENCHMARK_LIBRARY}
  $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
flue_warnings(flue-bench)
target_compile_options(flue-bench PRIVATE ${unoptimized_if_sanitized})

# The programs that time other libraries' Poisson solvers. Only the target `peers` builds them.
find_library(FFTW_THREADS_LIBRARY fftw3f_omp)
find_library(HYPRE_LIBRARY HYPRE)
find_path(HYPRE_HEADERS HYPRE.h PATH_SUFFIXES hypre)
flue_pkg_config(PEER_NEEDS fftw3f mpi-c)
set(needs ${FFTW_THREADS_LIBRARY} ${HYPRE_LIBRARY} PkgConfig::PEER_NEEDS OpenMP::OpenMP_C)
# Few people want the peers, so it is no news that they are not installed.
if(FFTW_THREADS_LIBRARY AND HYPRE_LIBRARY AND HYPRE_HEADERS AND PEER_NEEDS_FOUND AND OpenMP_C_FOUND)
  flue_try_optional(FLUE_HAS_PEERS NAME "FFTW and hypre" LOSS "no peers" LANGUAGE C
    SOURCES peers/fftw.c peers/hypre.c HEADERS "fftw|HYPRE|mpi"
    CALL "fftwf_init_threads(), HYPRE_Finalize()" INCLUDES ${HYPRE_HEADERS} LIBRARIES ${needs})
else()
  message(STATUS "Flue: building without FFTW and hypre, so with no peers")
endif()
if(FLUE_HAS_PEERS)
  add_custom_target(peers)
  add_dependencies(peers flue-bench)
  foreach(peer fftw hypre)
    add_executable(peer-${peer} peers/${peer}.c)
    target_include_directories(peer-${peer} SYSTEM PRIVATE ${HYPRE_HEADERS})
    target_link_libraries(peer-${peer} PRIVATE flue_tools ${needs})
    flue_warnings(peer-${peer})
    add_dependencies(peers peer-${peer})
  endforeach()
endif()
