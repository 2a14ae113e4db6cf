set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(daemon_libraries REQUIRED IMPORTED_TARGET tomlplusplus libsystemd libacl libarchive)
pkg_check_modules(libcurl REQUIRED libcurl) # only its header: imap_connection.cpp loads it at run time

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
add_library(junkd_daemon STATIC ${sources})
target_compile_definitions(junkd_daemon PUBLIC JUNKD_VERSION="${PROJECT_VERSION}")
target_link_libraries(junkd_daemon PUBLIC junkd_storage Boost::json spdlog::spdlog ZLIB::ZLIB
                      PRIVATE PkgConfig::daemon_libraries ${CMAKE_DL_LIBS})
target_include_directories(junkd_daemon SYSTEM PRIVATE ${libcurl_INCLUDE_DIRS})
include(doors/http/page.cmake)

add_executable(junkd cli/main.cpp)
target_link_libraries(junkd PRIVATE junkd_daemon CLI11::CLI11)
