# The Python package, in python/flue of the build. It needs no Python to build.
set(package ${PROJECT_BINARY_DIR}/python/flue)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(flue_python MODULE ${sources})
# With this suffix on every system, Python does not mistake it for an extension module.
set_target_properties(flue_python PROPERTIES OUTPUT_NAME engine PREFIX "" SUFFIX .bin
  LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
target_link_libraries(flue_python PRIVATE flue_tools flue_internals)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF") # so that it keeps apart from any libflue in the process
  target_link_options(flue_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
target_compile_options(flue_python PRIVATE ${unoptimized_if_sanitized})
flue_warnings(flue_python)

file(GLOB scripts CONFIGURE_DEPENDS flue/*.py flue/*.pyi flue/py.typed)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME)
  add_custom_command(OUTPUT ${package}/${name} DEPENDS ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${script} ${package}/${name})
  target_sources(flue_python PRIVATE ${package}/${name})
endforeach()

# What a wheel holds. An ordinary install leaves it out, since it knows of no interpreter.
add_custom_target(flue_wheel)
add_dependencies(flue_wheel flue_python)
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS flue_python DESTINATION flue ${in_wheel})
install(FILES ${scripts} DESTINATION flue ${in_wheel})
if(FLUE_FONT AND NOT FLUE_HAS_FONTCONFIG)
  install(FILES ${FLUE_FONT} DESTINATION flue/modules RENAME DejaVuSans.ttf ${in_wheel})
endif()
foreach(module flue_vdb flue_importer)
  if(TARGET ${module})
    add_dependencies(flue_wheel ${module})
    install(TARGETS ${module} DESTINATION flue/modules ${in_wheel})
  endif()
endforeach()
