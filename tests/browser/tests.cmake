# Needs Chromium, Node.js, and `npm ci` in this folder. `ctest -LE browser` leaves it out.
add_test(NAME browser COMMAND node --test page.test.js trace.test.js WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(browser PROPERTIES LABELS browser ENVIRONMENT GPUSIM=$<TARGET_FILE:gpusim_cli>)
