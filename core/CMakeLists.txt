pkg_check_modules(mail_libraries REQUIRED IMPORTED_TARGET gmime-3.0 libxml-2.0 icu-uc icu-i18n libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(junkd_core STATIC ${sources})
target_link_libraries(junkd_core PUBLIC fmt::fmt Threads::Threads PRIVATE PkgConfig::mail_libraries)
