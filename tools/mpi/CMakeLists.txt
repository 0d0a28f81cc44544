find_package(MPI QUIET COMPONENTS C)
flue_try_optional(FLUE_HAS_MPI NAME MPI LOSS "no flue-mpi" NEEDS MPI_C_FOUND LANGUAGE C
  SOURCES machine.c HEADERS mpi CALL "MPI_Finalize()" LIBRARIES MPI::MPI_C)
if(NOT FLUE_HAS_MPI)
  return()
endif()

# It has the engine within it, since the library exports nothing for ranks.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(flue-mpi ${sources})
target_link_libraries(flue-mpi PRIVATE flue_commands flue_tools flue_internals MPI::MPI_C)
if(OpenMP_C_FOUND AND FLUE_OPENMP)
  target_link_libraries(flue-mpi PRIVATE OpenMP::OpenMP_C)
endif()
flue_warnings(flue-mpi)
