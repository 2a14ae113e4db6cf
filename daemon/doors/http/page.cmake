pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0>=2.66)
target_link_libraries(junkd_daemon PRIVATE PkgConfig::glib)

# Each file of the console's page becomes a raw string literal; editing one configures again.
block()
  set(type.html text/html)
  set(type.css text/css)
  set(type.js text/javascript)
  set(type.svg image/svg+xml)

  set(page ${CMAKE_CURRENT_LIST_DIR}/page)
  file(GLOB files CONFIGURE_DEPENDS ${page}/*.html ${page}/*.css ${page}/*.js ${page}/*.svg)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(path IN LISTS files)
    cmake_path(GET path FILENAME name)
    cmake_path(GET path EXTENSION LAST_ONLY extension)
    file(READ ${path} text)
    string(APPEND entries
           "{\"${name}\", \"${type${extension}}; charset=utf-8\", R\"page_file(${text})page_file\"},\n")
  endforeach()

  configure_file(${CMAKE_CURRENT_LIST_DIR}/page_files.cpp.in page_files.cpp @ONLY)
  target_sources(junkd_daemon PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
endblock()
