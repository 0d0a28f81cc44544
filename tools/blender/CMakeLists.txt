# The add-on's zip: its own modules, and those that open a bake. Nothing that was built is run.
file(GLOB files CONFIGURE_DEPENDS *.py blender_manifest.toml ../lib/bake/blender_*.py)
list(APPEND files ${PROJECT_SOURCE_DIR}/LICENSE)
set(zip ${PROJECT_BINARY_DIR}/flue_blender.zip)
add_custom_command(OUTPUT ${zip} DEPENDS ${files} make_zip.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DVERSION=${PROJECT_VERSION} -DZIP=${zip}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/make_zip.cmake)
add_custom_target(flue_blender ALL DEPENDS ${zip})
