# The CMake package, which is installed in share/cmake/teamblas. It defines these targets:
#
#   teamblas::teamblas  The shared library and its header.
#   teamblas::static    The same with the static library.
#   teamblas::fortran   The module teamblas over the shared library, if Fortran is enabled. Compilers cannot read each
#                       other's modules, so it is compiled with the project.

get_filename_component(_teamblas_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET teamblas::teamblas)
  find_package(Threads QUIET)
  add_library(teamblas::teamblas SHARED IMPORTED)
  add_library(teamblas::static STATIC IMPORTED)
  set_target_properties(teamblas::teamblas PROPERTIES
    IMPORTED_LOCATION "${_teamblas_prefix}/lib/${CMAKE_SHARED_LIBRARY_PREFIX}teamblas${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set_target_properties(teamblas::static PROPERTIES
    IMPORTED_LOCATION "${_teamblas_prefix}/lib/${CMAKE_STATIC_LIBRARY_PREFIX}teamblas${CMAKE_STATIC_LIBRARY_SUFFIX}"
    INTERFACE_LINK_LIBRARIES "${CMAKE_THREAD_LIBS_INIT};${CMAKE_DL_LIBS};m")
  set_target_properties(teamblas::teamblas teamblas::static PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_teamblas_prefix}/include")
endif()

if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET teamblas::fortran)
  add_library(teamblas_fortran STATIC EXCLUDE_FROM_ALL "${_teamblas_prefix}/include/teamblas.f90")
  set_target_properties(teamblas_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/teamblas_fortran"
    POSITION_INDEPENDENT_CODE ON)
  target_include_directories(teamblas_fortran INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/teamblas_fortran>")
  target_link_libraries(teamblas_fortran PUBLIC teamblas::teamblas)
  add_library(teamblas::fortran ALIAS teamblas_fortran)
endif()

unset(_teamblas_prefix)
