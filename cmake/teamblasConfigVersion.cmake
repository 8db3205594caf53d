# Every release keeps working what earlier ones offered, so it stands in for all of them.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../../include/teamblas.h" _teamblas_line REGEX "^#define TEAMBLAS_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" PACKAGE_VERSION "${_teamblas_line}")

if(NOT PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
