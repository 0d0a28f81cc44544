# CMake's own FindMPI stops the whole build where Open MPI has its programs but not its headers.
if(PKG_CONFIG_FOUND)
  pkg_search_module(MPI_NEEDS QUIET IMPORTED_TARGET ompi-c mpich)
endif()
flue_try_optional(FLUE_HAS_MPI NAME MPI LOSS "no flue-mpi" NEEDS MPI_NEEDS_FOUND LANGUAGE C
  SOURCES machine.c HEADERS mpi CALL "MPI_Finalize()" LIBRARIES PkgConfig::MPI_NEEDS)
if(NOT FLUE_HAS_MPI)
  return()
endif()

# It has the engine within it, since the library exports nothing for ranks.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(flue-mpi ${sources})
target_link_libraries(flue-mpi PRIVATE flue_commands flue_tools flue_internals PkgConfig::MPI_NEEDS)
if(OpenMP_C_FOUND AND FLUE_OPENMP)
  target_link_libraries(flue-mpi PRIVATE OpenMP::OpenMP_C)
endif()
flue_warnings(flue-mpi)
