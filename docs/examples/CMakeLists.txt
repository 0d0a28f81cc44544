find_package(Threads REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(example fire game host water)
  add_executable(example-${example} ${example}.c)
  target_link_libraries(example-${example} PRIVATE flue::flue Threads::Threads)
  flue_warnings(example-${example})
  add_test(NAME examples/${example} COMMAND example-${example})
endforeach()
# The fire's hottest character must show, and no error may.
set_tests_properties(examples/fire PROPERTIES PASS_REGULAR_EXPRESSION "#" FAIL_REGULAR_EXPRESSION "fail|cannot")
# Oil must show on a line above one that is all water.
set_tests_properties(examples/water PROPERTIES PASS_REGULAR_EXPRESSION "oooo.*\n~+\n" FAIL_REGULAR_EXPRESSION "fail|cannot")
