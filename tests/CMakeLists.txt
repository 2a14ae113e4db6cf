find_package(GTest REQUIRED)

# Test code is long and runs once: compiling it without optimisation saves more than it costs.
foreach(room core storage daemon)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${room}/*.cpp)
  if(sources)
    add_executable(${room}_tests ${sources})
    target_compile_options(${room}_tests PRIVATE -O0)
    target_compile_definitions(${room}_tests PRIVATE JUNKD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${room}_tests PRIVATE junkd_${room} GTest::gmock_main)
    add_test(NAME ${room} COMMAND ${room}_tests)
  endif()
endforeach()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
