pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
target_link_libraries(junkd_daemon PRIVATE PkgConfig::systemd)
