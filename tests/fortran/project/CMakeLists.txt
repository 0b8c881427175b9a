cmake_minimum_required(VERSION 3.18)
project(mixed C CXX Fortran)
find_package(OpenMP REQUIRED COMPONENTS Fortran)

add_library(kernels SHARED kernels.f90 from_c.c)
target_link_libraries(kernels PRIVATE OpenMP::OpenMP_Fortran)

add_executable(driver driver.F90)
target_link_libraries(driver kernels)
add_executable(host host.cpp)
target_link_libraries(host kernels)
