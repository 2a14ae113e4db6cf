cmake_minimum_required(VERSION 3.25)
project(junkd VERSION 0.2.0 DESCRIPTION "Spam filter for mail servers" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(JUNKD_TESTS "Build the tests" ON)
option(JUNKD_WERROR "Treat compiler warnings as errors" OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${JUNKD_WERROR})

# Without fused multiply-add, x86-64 and arm64 hosts round scores alike.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    -fstack-protector-strong)
include_directories(${PROJECT_SOURCE_DIR})

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(core)
add_subdirectory(storage)
add_subdirectory(daemon)
if(JUNKD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(config/packaging/install.cmake OPTIONAL)
