pkg_check_modules(SDL2 IMPORTED_TARGET sdl2)
file(GLOB sources CONFIGURE_DEPENDS *.c *.h)
flue_try_optional(FLUE_HAS_SDL2 NAME SDL2 LOSS "no viewer" NEEDS SDL2_FOUND LANGUAGE C
  SOURCES ${sources} HEADERS SDL CALL "SDL_Quit()" LIBRARIES PkgConfig::SDL2)
if(NOT FLUE_HAS_SDL2)
  return()
endif()
add_executable(flue-view ${sources})
target_link_libraries(flue-view PRIVATE flue_tools flue::flue PkgConfig::SDL2)
# SDL would include the intrinsics' header, which takes longer to read than any of these files.
target_compile_definitions(flue-view PRIVATE SDL_DISABLE_IMMINTRIN_H)
flue_warnings(flue-view)
target_compile_options(flue-view PRIVATE ${unoptimized_if_sanitized})
