# One program has every target. fuzz_replay gives one the files of its corpus, which keeps each finding
# as a test. With -DFLUE_SANITIZE=fuzzer-no-link,address,undefined there is also fuzz_libfuzzer.
add_library(fuzz_targets OBJECT targets.c playing.c scene.c files.c mesh.c checkpoint.c
  ../../tools/importer/ply_check.c)
target_link_libraries(fuzz_targets PUBLIC flue_commands flue_tools flue_internals)
target_compile_options(fuzz_targets PRIVATE ${unoptimized_if_sanitized})
add_executable(fuzz_replay replay.c)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)
if(FLUE_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_libfuzzer libfuzzer.c)
  target_link_libraries(fuzz_libfuzzer PRIVATE fuzz_targets)
  target_link_options(fuzz_libfuzzer PRIVATE -fsanitize=fuzzer)
endif()

file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/corpus corpus/*)
foreach(target ${targets})
  file(GLOB inputs CONFIGURE_DEPENDS corpus/${target}/*)
  add_test(NAME fuzz/${target} COMMAND fuzz_replay ${target} ${inputs})
endforeach()
