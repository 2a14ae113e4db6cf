add_executable(milter_load milter_load.cpp)
target_link_libraries(milter_load PRIVATE junkd_core)

add_executable(idle_milter idle_milter.cpp)
target_link_libraries(idle_milter PRIVATE Threads::Threads)

add_executable(formats_check formats_check.cpp)
target_link_libraries(formats_check PRIVATE junkd_core)

add_executable(tokeniser_check tokeniser_check.cpp)
target_link_libraries(tokeniser_check PRIVATE junkd_core)
