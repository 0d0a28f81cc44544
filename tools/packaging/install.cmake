# The files that `cmake --install` and CPack install. They refer to each other only by relative
# paths, so the installed tree can be moved.
include(CMakePackageConfigHelpers)

# The libraries, the header and the package for find_package(flue).
install(TARGETS flue flue_static EXPORT flue)
install(DIRECTORY engine/include/flue TYPE INCLUDE)
install(EXPORT flue NAMESPACE flue:: FILE flue-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/flue)
write_basic_package_version_file(flue-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/flue-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/flue)

# The pkg-config file. Its template uses to_headers and needs.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN FLUE_NEEDS " -l" needs)
configure_file(${CMAKE_CURRENT_LIST_DIR}/flue.pc.in flue.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/flue.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE README.md TYPE DOC)

# Each program that was built, with its manual page and its completion. The target of the program
# `flue` is flue_cli, because the target flue is the library.
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(program_folder $ORIGIN)
if(APPLE)
  set(program_folder @loader_path)
endif()
foreach(target flue_cli flue-mpi flue-view flue-bench)
  if(TARGET ${target})
    string(REPLACE _cli "" program ${target})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH ${program_folder}/${to_libraries})
    install(TARGETS ${target})
    install(FILES docs/man/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${CMAKE_CURRENT_LIST_DIR}/completion.bash RENAME ${program}
      DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  endif()
endforeach()

# The optional OpenVDB module, which the programs load on first use.
if(TARGET flue_vdb)
  install(TARGETS flue_vdb DESTINATION ${CMAKE_INSTALL_LIBDIR}/flue)
endif()

if(TARGET flue_blender)
  install(FILES ${PROJECT_BINARY_DIR}/flue_blender.zip DESTINATION ${CMAKE_INSTALL_DATADIR}/flue)
endif()

# The optional importer, which they run to read a mesh with Assimp.
if(TARGET flue_importer)
  install(TARGETS flue_importer DESTINATION ${CMAKE_INSTALL_LIBDIR}/flue)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The Flue authors")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
