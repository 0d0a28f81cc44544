# The optional libraries with which flue_tools reads and writes PNG files, and draws text.

function(flue_use_library library definition)
  target_link_libraries(flue_tools PUBLIC ${library})
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_DEFINITIONS ${definition})
endfunction()

if(FLUE_PNG)
  find_package(PNG QUIET)
  flue_try_optional(FLUE_HAS_PNG NAME libpng LOSS "no PNG files" NEEDS PNG_FOUND LANGUAGE C
    SOURCES lib/formats/png.c HEADERS png CALL "png_access_version_number()" LIBRARIES PNG::PNG)
endif()
if(FLUE_HAS_PNG)
  flue_use_library(PNG::PNG FLUE_HAVE_PNG lib/formats/png.c lib/formats/png_load.c)
endif()

if(FLUE_FREETYPE)
  find_package(Freetype QUIET)
  flue_try_optional(FLUE_HAS_FREETYPE NAME FreeType LOSS "no text in pictures"
    NEEDS FREETYPE_FOUND LANGUAGE C SOURCES lib/render/font.c HEADERS "ft2build|FT_FREETYPE_H"
    CALL "FT_Done_FreeType(0)" LIBRARIES Freetype::Freetype)
endif()
if(NOT FLUE_HAS_FREETYPE)
  return()
endif()
flue_use_library(Freetype::Freetype FLUE_HAVE_FREETYPE lib/render/font.c)

if(FLUE_FONTCONFIG)
  find_package(Fontconfig QUIET)
  flue_try_optional(FLUE_HAS_FONTCONFIG NAME Fontconfig LOSS "a copy of DejaVu Sans for text"
    NEEDS Fontconfig_FOUND LANGUAGE C SOURCES lib/render/font.c HEADERS fontconfig
    CALL "FcGetVersion()" LIBRARIES Fontconfig::Fontconfig)
endif()
if(FLUE_HAS_FONTCONFIG)
  flue_use_library(Fontconfig::Fontconfig FLUE_HAVE_FONTCONFIG lib/render/font.c)
  return()
endif()

# A font suits any system, so a cross build takes that of the machine that builds.
find_file(FLUE_FONT DejaVuSans.ttf PATHS /usr/share/fonts /Library/Fonts
  PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu TTF NO_CMAKE_FIND_ROOT_PATH
  DOC "The font that is installed with programs that have no Fontconfig")
if(FLUE_FONT)
  configure_file(${FLUE_FONT} ${PROJECT_BINARY_DIR}/lib/flue/DejaVuSans.ttf COPYONLY)
  install(FILES ${PROJECT_BINARY_DIR}/lib/flue/DejaVuSans.ttf DESTINATION ${CMAKE_INSTALL_LIBDIR}/flue)
else()
  flue_leave_out("a font" "no text in pictures or in the viewer" "set FLUE_FONT to a TrueType file")
endif()
