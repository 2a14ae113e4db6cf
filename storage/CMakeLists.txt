pkg_check_modules(database_libraries REQUIRED IMPORTED_TARGET sqlite3 libxxhash)
pkg_check_modules(libpq REQUIRED libpq>=14) # only its header: postgres.cpp loads it at run time

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(junkd_storage STATIC ${sources})
target_link_libraries(junkd_storage PUBLIC junkd_core PRIVATE PkgConfig::database_libraries ${CMAKE_DL_LIBS})
target_include_directories(junkd_storage SYSTEM PRIVATE ${libpq_INCLUDE_DIRS})
