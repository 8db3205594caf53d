# The C and Fortran examples, against an installed teamblas: cmake -S examples -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(teamblas_examples C Fortran)

find_package(teamblas 0.1 REQUIRED)

add_executable(solve c/solve.c)
target_link_libraries(solve teamblas::teamblas m)

add_executable(solve_static c/solve.c)
target_link_libraries(solve_static teamblas::static)

add_executable(products fortran/products.f90)
target_link_libraries(products teamblas::fortran)

add_executable(forces fortran/forces.f90)
target_link_libraries(forces teamblas::fortran)
