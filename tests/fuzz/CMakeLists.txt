# With -DFLUE_SANITIZE=fuzzer-no-link,address,undefined these are libFuzzer's targets. Otherwise
# they replay the files that they are given, which keeps each finding as a test.
foreach(target scene recording npy mesh checkpoint)
  add_executable(fuzz_${target} ${target}.c)
  target_link_libraries(fuzz_${target} PRIVATE flue_tools flue_internals)
  if(FLUE_SANITIZE MATCHES fuzzer)
    target_sources(fuzz_${target} PRIVATE libfuzzer.c)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${target} PRIVATE replay.c)
  endif()
  file(GLOB inputs CONFIGURE_DEPENDS corpus/${target}/*)
  add_test(NAME fuzz/${target} COMMAND fuzz_${target} ${inputs})
endforeach()
