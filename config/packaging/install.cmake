# What `cmake --install` and the .deb hold.
set(packaging ${CMAKE_CURRENT_LIST_DIR})
set(configs ${PROJECT_SOURCE_DIR}/config)
set(units ${PROJECT_SOURCE_DIR}/systemd)

install(TARGETS junkd RUNTIME DESTINATION bin)
install(DIRECTORY ${configs}/ DESTINATION share/junkd USE_SOURCE_PERMISSIONS
        PATTERN packaging EXCLUDE PATTERN compose EXCLUDE)
install(FILES ${units}/follow-maildirs.conf DESTINATION share/junkd/systemd)
install(PROGRAMS ${units}/yield-sockets DESTINATION share/junkd/systemd)
install(DIRECTORY ${units}/ DESTINATION lib/systemd/system
        FILES_MATCHING PATTERN *.service PATTERN *.socket PATTERN *.timer)
install(FILES ${units}/junkd.sysusers DESTINATION lib/sysusers.d RENAME junkd.conf)
install(FILES ${units}/junkd.tmpfiles DESTINATION lib/tmpfiles.d RENAME junkd.conf)
install(FILES ${packaging}/junkd.1 DESTINATION share/man/man1)
install(FILES ${packaging}/completion.bash DESTINATION share/bash-completion/completions RENAME junkd)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/junkd RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/junkd)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/junkd)
install(SCRIPT ${packaging}/finish_install.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The junkd authors")
set(CPACK_PACKAGE_DESCRIPTION
    "A naive Bayes filter for Postfix, Sendmail, Exim and OpenSMTPD that learns from
what users move into and out of Junk, and needs no second server.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION mail)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libpq and libcurl are loaded only when needed, so the scan of shared libraries does not see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "ca-certificates, libcurl4, libpq5, systemd | systemd-sysusers, systemd | systemd-tmpfiles")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "dovecot-sieve")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/debian/conffiles ${packaging}/debian/postinst
                                       ${packaging}/debian/prerm ${packaging}/debian/postrm)
include(CPack)
