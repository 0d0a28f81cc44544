cmake_minimum_required(VERSION 3.21)
file(STRINGS engine/include/flue/flue.h version REGEX "^#define FLUE_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(flue VERSION ${version} DESCRIPTION "Smoke, fire and water on the CPU" LANGUAGES C)

option(FLUE_PROGRAMS "Build flue, flue-mpi, flue-view and flue-bench" ${PROJECT_IS_TOP_LEVEL})
option(FLUE_TESTS "Build the tests" ${FLUE_PROGRAMS})
option(FLUE_OPENMP "Use OpenMP if it is found" ON)
option(FLUE_HWLOC "Use hwloc if it is found" ON)
option(FLUE_PNG "Use libpng in the programs if it is found" ON)
option(FLUE_FREETYPE "Use FreeType in the programs if it is found" ON)
option(FLUE_FONTCONFIG "Use Fontconfig in the programs if it is found" ON)
option(FLUE_OPENVDB "Use OpenVDB in the programs if it is found" ON)
option(FLUE_ASSIMP "Use Assimp in the programs if it is found" ON)
option(FLUE_OPENEXR "Use OpenEXR in the programs if it is found" ON)
option(FLUE_MPI "Build flue-mpi if MPI is found" ON)
option(FLUE_STRICT "Treat warnings as errors" OFF)
option(FLUE_QUICK_BUILD "Build the kernels quickly, for checks; they then run slowly" OFF)
mark_as_advanced(FLUE_QUICK_BUILD)
set(FLUE_OMIT_ISAS "" CACHE STRING "Instruction sets to leave out, such as avx2;avx512")
set(FLUE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # Line numbers are enough for perf, and full debug data makes the build a quarter longer.
  add_compile_options($<IF:$<CONFIG:Release>,-g1,-g>)
else()
  add_compile_options(-O2) # a host's debug build still wants a fast solver
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
include(GNUInstallDirs)
include(tools/packaging/optional.cmake)
if(FLUE_PROGRAMS) # only the adapters to OpenVDB, Assimp and Google Benchmark are C++
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
  else()
    unset(CMAKE_CXX_COMPILER CACHE) # so that it is looked for again
  endif()
endif()
# Unless it is told where else to look, pkg-config finds the libraries of the machine that builds.
if(NOT CMAKE_CROSSCOMPILING OR (DEFINED ENV{PKG_CONFIG_LIBDIR} AND NOT EMSCRIPTEN))
  find_package(PkgConfig QUIET)
endif()
if(FLUE_OPENMP AND NOT WIN32) # Windows has a pool of threads, which needs no further library
  find_package(OpenMP COMPONENTS C)
endif()

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/engine/include)
add_compile_definitions(_GNU_SOURCE)
# The same bits everywhere need unfused, exact arithmetic, whatever flags a parent project sets.
# Frame pointers let perf draw call graphs.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno -fno-omit-frame-pointer)
# What depends on the system is in files that end in _posix.c or _windows.c. A build leaves out
# those that match this.
if(WIN32)
  set(FLUE_OTHER_SYSTEMS "_posix\\.c$")
  # MinGW's own printf and strtod have %zu and round correctly, which those of msvcrt.dll do not.
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1 _FILE_OFFSET_BITS=64)
  add_link_options(-static) # no DLL of the compiler's is needed
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    # GCC keeps AVX vectors on a stack that Windows aligns only to 16 bytes (its bug 54412).
    add_compile_options(-Wa,-muse-unaligned-vector-move)
  endif()
else()
  set(FLUE_OTHER_SYSTEMS "_windows\\.c$")
endif()
if(EMSCRIPTEN)
  add_compile_options(-msimd128)
  set(CMAKE_POSITION_INDEPENDENT_CODE OFF) # the module is linked whole, and globals are then faster
endif()
if(FLUE_SANITIZE)
  add_compile_options(-fsanitize=${FLUE_SANITIZE} -fno-sanitize-recover=all -g1)
  add_compile_definitions(SANITIZED)
  add_link_options(-fsanitize=${FLUE_SANITIZE})
endif()
if(FLUE_SANITIZE OR FLUE_QUICK_BUILD)
  add_compile_definitions(QUICK_BUILD)
endif()

# Warnings for the product's own source.
function(flue_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wshadow;-Wconversion;-Wformat=2;-Wvla>"
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    $<$<BOOL:${FLUE_STRICT}>:-Werror>)
  if(MINGW) # its isfinite and isnan are macros that seem to narrow every double
    target_compile_options(${target} PRIVATE -Wno-float-conversion)
  endif()
endfunction()

# For code in which the tests spend little time. With sanitizers, optimising it takes most of the
# time that it takes to build, and can only remove checks.
set(unoptimized_if_sanitized "")
if(FLUE_SANITIZE AND NOT FLUE_SANITIZE MATCHES fuzzer)
  set(unoptimized_if_sanitized -O0)
endif()

add_subdirectory(kernels)
add_subdirectory(engine)
if(FLUE_PROGRAMS)
  add_subdirectory(tools)
  add_subdirectory(viewer)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_subdirectory(bench)
  endif()
endif()
if(FLUE_PROGRAMS AND FLUE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(docs/examples)
  include(tools/packaging/install.cmake)
endif()
