find_package(Threads REQUIRED)

# A file's bytes as the initialiser of a C string.
function(flue_bytes_of file result)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  set(${result} "{${bytes}0}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

# C source that defines an array of BuiltinScene, with the files that match a pattern.
function(flue_scene_array array pattern result)
  file(GLOB scenes CONFIGURE_DEPENDS ${pattern})
  set(text "#include \"tools/lib/scene_file/scene.h\"\nconst BuiltinScene ${array}[] = {\n")
  foreach(scene ${scenes})
    get_filename_component(name ${scene} NAME_WE)
    flue_bytes_of(${scene} bytes)
    string(APPEND text "{\"${name}\", (const unsigned char[])${bytes}},\n")
  endforeach()
  set(${result} "${text}{0, 0}};\n" PARENT_SCOPE)
endfunction()

flue_scene_array(builtin_scenes builtin_scenes/*.ini embedded)
flue_scene_array(released_scenes builtin_scenes/released/*/*.ini released)
string(APPEND embedded "${released}")

# A bake gets one script for Blender, in which the text of its modules replaces their imports.
set(module_import "from blender_[a-z]+ import (\\([^)]*\\)|[^\n]*)\n")
file(GLOB modules lib/bake/blender_*.py)
file(READ lib/bake/open_in_blender.py script)
set(texts "")
foreach(module ${modules})
  file(READ ${module} text)
  string(APPEND texts "\n${text}\n")
endforeach()
string(REPLACE "from blender_bake import add_bake" "${texts}\nfrom blender_bake import add_bake"
  script "${script}")
string(REGEX REPLACE "${module_import}" "" script "${script}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules} lib/bake/open_in_blender.py)
file(CONFIGURE OUTPUT open_in_blender.py CONTENT "@script@" @ONLY)
flue_bytes_of(${CMAKE_CURRENT_BINARY_DIR}/open_in_blender.py bytes)
string(APPEND embedded "const unsigned char open_in_blender_py[] = ${bytes};\n")
file(CONFIGURE OUTPUT embedded.c CONTENT "${embedded}")

# All that the programs ask of the operating system.
file(GLOB sources CONFIGURE_DEPENDS lib/system/*.c)
list(FILTER sources EXCLUDE REGEX ${FLUE_OTHER_SYSTEMS})
add_library(flue_system STATIC ${sources})
flue_warnings(flue_system)
if(WIN32)
  target_link_libraries(flue_system PUBLIC shell32)
  target_link_options(flue_system INTERFACE LINKER:--stack,8388608) # as on Linux
else()
  target_link_libraries(flue_system PUBLIC Threads::Threads ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Darwin>:iconv>)
endif()

# What the programs share. Whoever links it also links one of the engine's libraries.
file(GLOB sources CONFIGURE_DEPENDS lib/*/*.c)
list(FILTER sources EXCLUDE REGEX "/lib/system/[^/]*$")
add_library(flue_tools STATIC ${sources} ../engine/saving/crc32.c
  ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(flue_tools PRIVATE FLUE_MODULES="${libraries}/flue")
target_compile_options(flue_tools PRIVATE -fopenmp-simd -fno-trapping-math -Wno-unknown-pragmas
  $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_link_libraries(flue_tools PUBLIC flue_system m)
if(OpenMP_C_FOUND AND FLUE_OPENMP)
  target_link_libraries(flue_tools PRIVATE OpenMP::OpenMP_C)
endif()
# Pictures, unlike the state, need not have the same bits on every processor.
file(GLOB sources lib/render/*.c)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
flue_warnings(flue_tools)
file(GLOB sources lib/bake/*.c lib/playback/*.c lib/scene_file/*.c)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${unoptimized_if_sanitized}")

include(packaging/pictures.cmake)

if(FLUE_OPENEXR) # only its C library, which is small enough to load with every run
  find_library(OPENEXR_LIBRARY OpenEXRCore)
  find_path(OPENEXR_HEADERS openexr.h PATH_SUFFIXES OpenEXR)
  # Some versions include Imath's configuration.
  find_path(IMATH_HEADERS ImathConfig.h PATH_SUFFIXES Imath)
  set(includes ${OPENEXR_HEADERS})
  if(IMATH_HEADERS)
    list(APPEND includes ${IMATH_HEADERS})
  endif()
  flue_try_optional(FLUE_HAS_OPENEXR NAME OpenEXR LOSS "no EXR files"
    NEEDS OPENEXR_LIBRARY OPENEXR_HEADERS LANGUAGE C SOURCES lib/formats/exr.c HEADERS openexr
    CALL "exr_finish(0)" INCLUDES ${includes} LIBRARIES ${OPENEXR_LIBRARY})
endif()
if(FLUE_HAS_OPENEXR)
  list(TRANSFORM includes PREPEND -isystem)
  set_source_files_properties(lib/formats/exr.c PROPERTIES
    COMPILE_DEFINITIONS FLUE_HAVE_OPENEXR COMPILE_OPTIONS "${includes}")
  target_link_libraries(flue_tools PUBLIC ${OPENEXR_LIBRARY})
endif()

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(flue_commands STATIC ${sources})
target_link_libraries(flue_commands PUBLIC flue_tools)
flue_warnings(flue_commands)
target_compile_options(flue_commands PRIVATE ${unoptimized_if_sanitized})

add_executable(flue_cli cli/main.c)
# On Windows a program has an import library too, which must not take the name of the DLL's.
set_target_properties(flue_cli PROPERTIES OUTPUT_NAME flue ARCHIVE_OUTPUT_NAME flue_cli)
target_link_libraries(flue_cli PRIVATE flue_commands flue_tools flue::flue)
flue_warnings(flue_cli)

if(FLUE_OPENVDB)
  set(adapters lib/formats/vdb.cpp lib/formats/vdb_grids.cpp lib/formats/level_set.cpp
    lib/formats/mesher.cpp)
  set(sources ${adapters} lib/formats/solid.c lib/support/problem.c lib/support/thread_pool.c)
  find_library(OPENVDB_LIBRARY openvdb)
  find_path(OPENVDB_HEADERS openvdb/openvdb.h)
  flue_pkg_config(VDB_NEEDS tbb)
  set(tbb PkgConfig::VDB_NEEDS)
  if(NOT VDB_NEEDS_FOUND)
    find_package(TBB CONFIG QUIET)
    set(VDB_NEEDS_FOUND ${TBB_FOUND})
    set(tbb TBB::tbb)
  endif()
  # Whether it needs these two depends on its version, and on how it was built.
  flue_pkg_config(IMATH Imath)
  find_path(BOOST_HEADERS boost/version.hpp)
  set(includes ${OPENVDB_HEADERS})
  set(needs ${OPENVDB_LIBRARY} ${tbb})
  if(BOOST_HEADERS)
    list(APPEND includes ${BOOST_HEADERS})
  endif()
  if(IMATH_FOUND)
    list(APPEND needs PkgConfig::IMATH)
  endif()
  flue_try_optional(FLUE_HAS_OPENVDB NAME OpenVDB LOSS "no VDB files"
    NEEDS OPENVDB_LIBRARY OPENVDB_HEADERS VDB_NEEDS_FOUND LANGUAGE CXX SOURCES ${sources}
    HEADERS "openvdb|tbb" CALL "openvdb::initialize()" INCLUDES ${includes} LIBRARIES ${needs})
endif()
if(FLUE_HAS_OPENVDB)
  add_library(flue_vdb MODULE ${sources})
  set_target_properties(flue_vdb PROPERTIES OUTPUT_NAME vdb PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/flue)
  # Its templates are slow to compile. As one unit, they are made once.
  set_source_files_properties(${adapters} PROPERTIES UNITY_GROUP openvdb)
  set_target_properties(flue_vdb PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(flue_vdb PRIVATE -g1 -O2 -fopenmp-simd)
  target_include_directories(flue_vdb SYSTEM PRIVATE ${includes})
  target_link_libraries(flue_vdb PRIVATE ${needs} flue_system)
  if(OpenMP_C_FOUND AND FLUE_OPENMP)
    target_link_libraries(flue_vdb PRIVATE OpenMP::OpenMP_C)
  endif()
  flue_warnings(flue_vdb)
endif()

set(FLUE_HAS_FREETYPE ${FLUE_HAS_FREETYPE} PARENT_SCOPE) # for the viewer
add_subdirectory(blender)
if(FLUE_MPI AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(mpi)
endif()

if(FLUE_ASSIMP)
  find_library(ASSIMP_LIBRARY assimp)
  find_path(ASSIMP_HEADERS assimp/Importer.hpp)
  flue_try_optional(FLUE_HAS_ASSIMP NAME Assimp LOSS "no glTF, FBX or PLY shapes"
    NEEDS ASSIMP_LIBRARY ASSIMP_HEADERS LANGUAGE CXX SOURCES importer/assimp.cpp HEADERS assimp
    CALL "Assimp::Importer()" INCLUDES ${ASSIMP_HEADERS} LIBRARIES ${ASSIMP_LIBRARY})
endif()
if(FLUE_HAS_ASSIMP)
  add_executable(flue_importer importer/main.c importer/files.c importer/ply_check.c
    importer/assimp.cpp lib/formats/mesh.c lib/formats/polygon.c lib/support/file.c
    lib/support/problem.c lib/support/words.c)
  set_target_properties(flue_importer PROPERTIES OUTPUT_NAME import-mesh
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/flue)
  target_include_directories(flue_importer SYSTEM PRIVATE ${ASSIMP_HEADERS})
  target_link_libraries(flue_importer PRIVATE ${ASSIMP_LIBRARY} flue_system)
  flue_warnings(flue_importer)
  add_dependencies(flue_cli flue_importer)
  if(TARGET flue-mpi)
    add_dependencies(flue-mpi flue_importer)
  endif()
endif()

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(python)
endif()
