# Optional parts. That a library is installed does not mean that it compiles: OpenVDB may not suit
# the system's TBB, nor Boost a new compiler. So each is tried, and left out if it fails.

# Says what is left out. A parent project sees that only among its ordinary status lines.
function(flue_leave_out name loss reason)
  set(text "Flue: building without ${name}, so with ${loss}: ${reason}")
  if(PROJECT_IS_TOP_LEVEL)
    message(NOTICE "${text}")
  else()
    message(STATUS "${text}")
  endif()
endfunction()

# Finds libraries with pkg-config, if there is one, as the target PkgConfig::${prefix}.
macro(flue_pkg_config prefix)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${prefix} QUIET IMPORTED_TARGET ${ARGN})
  endif()
endmacro()

# A program that has those of the sources' #include lines whose headers match a pattern.
function(flue_trial_program result sources pattern call)
  set(lines "")
  foreach(source ${sources})
    file(STRINGS ${source} found REGEX "^#include <?(${pattern})")
    list(APPEND lines ${found})
  endforeach()
  list(REMOVE_DUPLICATES lines)
  list(JOIN lines "\n" includes)
  set(${result} "${includes}\nint main(void) {\n    ${call};\n    return 0;\n}\n" PARENT_SCOPE)
endfunction()

# Sets `result` to whether an optional library can be used, and if not says why.
#   NAME, LOSS    for the message
#   NEEDS         variables that are true if its pieces were found
#   LANGUAGE      C or CXX
#   SOURCES       the files that use it
#   HEADERS       a pattern for its headers in those
#   CALL          a call that needs the library when it is linked
#   INCLUDES, LIBRARIES, DEFINITIONS
# Only a success is remembered, so a library that has been repaired is taken up again.
function(flue_try_optional result)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "NAME;LOSS;LANGUAGE;HEADERS;CALL"
    "NEEDS;SOURCES;INCLUDES;LIBRARIES;DEFINITIONS")
  set(${result} FALSE PARENT_SCOPE)
  foreach(need ${part_NEEDS})
    if(NOT ${need})
      flue_leave_out("${part_NAME}" "${part_LOSS}" "it, or a library that it needs, is not installed")
      return()
    endif()
  endforeach()
  if(NOT CMAKE_${part_LANGUAGE}_COMPILER_LOADED)
    flue_leave_out("${part_NAME}" "${part_LOSS}" "there is no working C++ compiler")
    return()
  endif()

  flue_trial_program(program "${part_SOURCES}" "${part_HEADERS}" "${part_CALL}")
  string(SHA1 trial "${program} ${part_INCLUDES} ${part_LIBRARIES} ${CMAKE_${part_LANGUAGE}_FLAGS}")
  if(NOT trial STREQUAL "${${result}_PASSED}")
    set(stem ${PROJECT_BINARY_DIR}/trials/${result})
    string(TOLOWER ${part_LANGUAGE} extension)
    file(WRITE ${stem}.${extension} "${program}")
    try_compile(FLUE_TRIAL_BUILDS ${stem} ${stem}.${extension} OUTPUT_VARIABLE log
      CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${part_INCLUDES}"
      COMPILE_DEFINITIONS -D_GNU_SOURCE ${part_DEFINITIONS}
      LINK_LIBRARIES ${part_LIBRARIES})
    if(NOT FLUE_TRIAL_BUILDS)
      file(WRITE ${stem}.log "${log}")
      string(REGEX MATCH "[^\n]*(error:|undefined reference)[^\n]*" first_error "${log}")
      flue_leave_out("${part_NAME}" "${part_LOSS}" "it does not build; see ${stem}.log\n  ${first_error}")
      return()
    endif()
    set(${result}_PASSED ${trial} CACHE INTERNAL "The trial program that was last built")
  endif()
  set(${result} TRUE PARENT_SCOPE)
endfunction()
