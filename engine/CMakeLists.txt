file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX ${FLUE_OTHER_SYSTEMS})
add_library(flue_engine OBJECT ${sources})
target_compile_definitions(flue_engine PRIVATE FLUE_VERSION="${PROJECT_VERSION}")
if(PROJECT_IS_TOP_LEVEL) # a host's debug build does not want the engine's own slow checks
  target_compile_definitions(flue_engine PRIVATE $<$<CONFIG:Debug>:FLUE_DEBUG>)
  # The check of the ABI reads the structs from the debug data of the calls that take them.
  file(GLOB calls api/*.c saving/*.c)
  set_source_files_properties(${calls} PROPERTIES COMPILE_OPTIONS -g)
endif()
flue_warnings(flue_engine)

set(needs m)
if(OpenMP_C_FOUND AND FLUE_OPENMP)
  target_link_libraries(flue_engine PRIVATE OpenMP::OpenMP_C)
  list(APPEND needs ${OpenMP_C_LIBRARIES})
endif()
if(FLUE_HWLOC)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(HWLOC IMPORTED_TARGET hwloc>=2.5)
  endif()
  flue_try_optional(FLUE_HAS_HWLOC NAME hwloc LOSS "no pinning of threads" NEEDS HWLOC_FOUND
    LANGUAGE C SOURCES core/topology.c HEADERS hwloc CALL "hwloc_get_api_version()"
    LIBRARIES PkgConfig::HWLOC)
endif()
if(FLUE_HAS_HWLOC)
  target_compile_definitions(flue_engine PRIVATE FLUE_HAVE_HWLOC)
  target_link_libraries(flue_engine PRIVATE PkgConfig::HWLOC)
  list(APPEND needs ${HWLOC_LINK_LIBRARIES})
endif()
# By name too, so that what is installed names no path of the machine that built it.
list(TRANSFORM needs REPLACE "^.*/lib([^/.]+)\\.[^/]+$" "\\1" OUTPUT_VARIABLE needs_by_name)
set(objects $<TARGET_OBJECTS:flue_engine> ${FLUE_KERNEL_OBJECTS})

add_library(flue SHARED ${objects})
set_target_properties(flue PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(flue PRIVATE ${needs})
if(WIN32)
  # The exports are listed in a file. Marked in the objects, they would also be exported by every
  # program that links the static library.
  file(READ include/flue/flue.h header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/flue/flue.h)
  string(REGEX MATCHALL "\nFLUE_API[^(;]*" exports "${header}")
  list(TRANSFORM exports REPLACE "^.*[ *\n](flue_[a-z0-9_]+)$" "\\1")
  list(JOIN exports "\n" exports)
  file(CONFIGURE OUTPUT flue.def CONTENT "LIBRARY flue.dll\nEXPORTS\n${exports}\n")
  target_sources(flue PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/flue.def)
  set_target_properties(flue PROPERTIES PREFIX "")
endif()

# For tests and benchmarks, which see the internals.
add_library(flue_internals STATIC EXCLUDE_FROM_ALL ${objects})
target_link_libraries(flue_internals PUBLIC ${needs})

# The static library is one object with only the API left global, so no name clashes with a host's.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY)
  add_custom_command(OUTPUT flue.o DEPENDS flue_internals VERBATIM
    COMMAND ${CMAKE_LINKER} -r -o flue.o --whole-archive $<TARGET_FILE:flue_internals>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden flue.o)
  set(objects ${CMAKE_CURRENT_BINARY_DIR}/flue.o)
endif()
add_library(flue_static STATIC ${objects})
set_target_properties(flue_static PROPERTIES OUTPUT_NAME flue LINKER_LANGUAGE C)
target_link_libraries(flue_static INTERFACE "$<BUILD_INTERFACE:${needs}>" "$<INSTALL_INTERFACE:${needs_by_name}>")

foreach(target flue flue_static)
  add_library(flue::${target} ALIAS ${target})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
set(FLUE_NEEDS ${needs_by_name} PARENT_SCOPE)

if(EMSCRIPTEN) # it makes a shared library static, and two files cannot have one name
  set_target_properties(flue PROPERTIES OUTPUT_NAME flue_for_programs)
endif()
