flue_pkg_config(CMOCKA cmocka)
flue_try_optional(FLUE_HAS_CMOCKA NAME cmocka LOSS "no tests" NEEDS CMOCKA_FOUND LANGUAGE C
  SOURCES support.h HEADERS "setjmp|std|cmocka" CALL "print_message(\" \")" LIBRARIES PkgConfig::CMOCKA)
if(NOT FLUE_HAS_CMOCKA)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
find_package(Threads REQUIRED)
# A test's time goes in the library, so optimising its own code further only makes the build longer.
add_compile_options($<$<CONFIG:Release>:-O1>)
# Each test links the whole engine, which gold does in a third of the time.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold FLUE_HAS_GOLD)
add_link_options($<$<BOOL:${FLUE_HAS_GOLD}>:-fuse-ld=gold>)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source ${sources})
  get_filename_component(target ${source} NAME_WE)
  add_executable(${target} ${source})
  if(NOT source MATCHES "^(engine|kernels)/|test_thread_pool") # those build without the programs
    target_link_libraries(${target} PRIVATE flue_commands flue_tools)
  endif()
  target_link_libraries(${target} PRIVATE flue_internals PkgConfig::CMOCKA Threads::Threads m
    $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
  if(NOT source MATCHES "^kernels/|test_(chain|split|memory|poisson)") # those have long loops
    target_compile_options(${target} PRIVATE ${unoptimized_if_sanitized})
  endif()
  add_test(NAME ${source} COMMAND ${target})
endforeach()
target_sources(test_thread_pool PRIVATE ../tools/lib/support/thread_pool.c)
target_link_libraries(test_thread_pool PRIVATE flue_system)
target_sources(test_prediction PRIVATE ../bench/critical_path.c ../bench/pass_log.c)
target_compile_definitions(test_reach PRIVATE IS_DEBUG_BUILD=$<CONFIG:Debug>)
target_compile_definitions(test_refused_arguments PRIVATE
  SYMBOLS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/release/symbols.txt")
foreach(function calloc realloc strdup open_memstream aligned_alloc posix_memalign fflush fsync rename)
  target_link_options(test_failures PRIVATE LINKER:--wrap=${function})
endforeach()

add_executable(carry physics/carry.c)
target_link_libraries(carry PRIVATE flue::flue m)

add_executable(frozen_client release/v1/client.c)
target_link_libraries(frozen_client PRIVATE flue::flue)
add_test(NAME release/client COMMAND frozen_client)

# The client of 1.1 is built with its own copy of the header, as an old program was, and with today's.
foreach(header frozen current)
  add_executable(client_1_1_${header} release/v1.1/client.c)
  set_target_properties(client_1_1_${header} PROPERTIES C_STANDARD 99)
  target_link_libraries(client_1_1_${header} PRIVATE flue::flue m)
  add_test(NAME release/client_1_1_${header} COMMAND client_1_1_${header})
endforeach()
target_include_directories(client_1_1_frozen BEFORE PRIVATE release/v1.1)

add_executable(kernels_client release/kernels_client.c)
target_link_libraries(kernels_client PRIVATE flue::flue Threads::Threads)

add_subdirectory(fuzz)

# The distribution's Python, which is the one that has NumPy, VTK and OpenVDB.
find_program(FLUE_PYTHON python3 HINTS /usr/bin)
function(flue_add_pytest name)
  add_test(NAME ${name} COMMAND ${FLUE_PYTHON} -B -m pytest -q -p no:cacheprovider ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS "${ARGN}"
    ENVIRONMENT "FLUE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
list(FILTER scripts EXCLUDE REGEX "^python/") # the package's are short, and share one process
flue_add_pytest(python/batch_1 python)
set(longest physics/test_published.py viewer/test_window.py physics/test_frame_rates.py
  physics/test_flow.py release/test_optional_parts.py tools/test_scenes.py mpi/test_ending.py)

# Many scripts take little longer than pytest and NumPy do to start. So those of the largest folders
# are dealt into a few batches for each core. `ctest -L test_films` runs the batch with that script.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(batches "")
set(dealt 0)
foreach(script ${scripts})
  if(script MATCHES "^(physics|tools)/" AND NOT script IN_LIST longest)
    math(EXPR number "${dealt} % (2 * ${cores}) + 1")
    math(EXPR dealt "${dealt} + 1")
    set(batch ${CMAKE_MATCH_1}/batch_${number})
    list(APPEND batches ${batch})
    list(APPEND scripts_in_${batch} ${script})
    continue()
  endif()
  flue_add_pytest(${script} ${script})
  if((script MATCHES "^viewer/" AND NOT TARGET flue-view) OR (script MATCHES "^bench/" AND NOT TARGET flue-bench))
    set_tests_properties(${script} PROPERTIES DISABLED TRUE)
  endif()
  if(script MATCHES "^mpi/") # pytest's status when a whole file is skipped, as these are without MPI
    set_tests_properties(${script} PROPERTIES SKIP_RETURN_CODE 5)
  endif()
endforeach()
list(REMOVE_DUPLICATES batches)
foreach(batch ${batches})
  flue_add_pytest(${batch} ${scripts_in_${batch}})
endforeach()

# The longest tests start first, so that no core waits for one of them at the end.
set_tests_properties(${longest} PROPERTIES COST 100)
set_tests_properties(${batches} engine/test_sameness.c PROPERTIES COST 50)
