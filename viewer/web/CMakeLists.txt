# The target `site`: the page, and the engine and renderer as WebAssembly, in one folder.
set(site ${PROJECT_BINARY_DIR}/site)

add_executable(flue_web entry_points.c ../knobs.c ../liquids.c ../painting.c ../session.c
  ../tunings.c)
set_target_properties(flue_web PROPERTIES OUTPUT_NAME flue RUNTIME_OUTPUT_DIRECTORY ${site})
target_link_libraries(flue_web PRIVATE flue_tools flue_internals)
flue_warnings(flue_web)
target_link_options(flue_web PRIVATE --no-entry -sMODULARIZE=1 -sEXPORT_ES6=1 -sENVIRONMENT=web,worker
  -sEXPORTED_RUNTIME_METHODS=ccall,HEAPU8 -sINCOMING_MODULE_JS_API=wasmBinary,printErr
  -sALLOW_MEMORY_GROWTH=1
  -sTOTAL_STACK=8MB -sINITIAL_MEMORY=64MB) # the stack of a native thread; the default may be 64 kB

file(GLOB page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
add_custom_target(site ALL DEPENDS flue_web VERBATIM
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${page} ${PROJECT_SOURCE_DIR}/LICENSE ${site})
