# Runs at install time, when the prefix is known.
set(root $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})

# The units and the Dovecot files are written for the .deb, under /usr.
file(GLOB_RECURSE wiring ${root}/lib/systemd/system/junkd* ${root}/share/junkd/dovecot/*
     ${root}/share/junkd/forwarding/*)
foreach(path IN LISTS wiring)
  file(READ ${path} text)
  string(REGEX REPLACE "/usr/(bin|share)/junkd" "${CMAKE_INSTALL_PREFIX}/\\1/junkd" text "${text}")
  file(WRITE ${path} "${text}")
endforeach()

# Settings that the admin has made are never overwritten, and a private prefix leaves /etc alone.
if(CMAKE_INSTALL_PREFIX MATCHES "^/usr(/local)?/?$" AND NOT EXISTS $ENV{DESTDIR}/etc/junkd/junkd.toml)
  file(INSTALL ${root}/share/junkd/junkd.toml DESTINATION /etc/junkd)
endif()
