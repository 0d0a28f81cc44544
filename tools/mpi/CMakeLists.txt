find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  return()
endif()

# It has the engine within it, since the library exports nothing for ranks.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(flue-mpi ${sources})
target_link_libraries(flue-mpi PRIVATE flue_commands flue_tools flue_internals MPI::MPI_C)
flue_warnings(flue-mpi)
