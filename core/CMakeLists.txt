pkg_check_modules(mail_libraries REQUIRED IMPORTED_TARGET gmime-3.0 icu-uc icu-i18n libpsl libxxhash)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_custom_command(OUTPUT entities.inc DEPENDS html/write_entities.py
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/html/write_entities.py entities.inc)
set_source_files_properties(html/references.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(junkd_core STATIC ${sources} entities.inc)
target_link_libraries(junkd_core PUBLIC fmt::fmt Threads::Threads PRIVATE PkgConfig::mail_libraries)
