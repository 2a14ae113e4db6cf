pkg_check_modules(database_libraries REQUIRED IMPORTED_TARGET sqlite3 libpq libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(junkd_storage STATIC ${sources})
target_link_libraries(junkd_storage PUBLIC junkd_core PRIVATE PkgConfig::database_libraries)
