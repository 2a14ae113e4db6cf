# Each NAME.cpp here is a libFuzzer target. `./dev fuzz` gives it seeds/NAME/ and NAME.dict if they exist.
option(JUNKD_FUZZERS "Link the fuzz targets; needs clang and -fsanitize=fuzzer-no-link" OFF)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(JUNKD_FUZZERS)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    # Compiled all the same, so that warnings and clang-tidy reach it.
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE junkd_daemon)
endforeach()
