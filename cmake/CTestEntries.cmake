# CTest reads this from share/gb10-cts each time it starts, so its entries are never stale.
set(here "${CMAKE_CURRENT_LIST_DIR}")
if(NOT here)
  # CTest gives no folder to the file that it starts from.
  set(here ".")
endif()
set(gb10_cts "${here}/../../bin/gb10-cts")

execute_process(COMMAND "${gb10_cts}" ctest-step entries
                OUTPUT_VARIABLE entries ERROR_VARIABLE error RESULT_VARIABLE status
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${gb10_cts} cannot list its probes: ${status}\n${error}")
endif()

add_test(report.setup "${gb10_cts}" ctest-step setup .)
set_tests_properties(report.setup PROPERTIES FIXTURES_SETUP gb10_report LABELS report)

string(REPLACE "\n" ";" entries "${entries}")
set(cost 1000000)
foreach(entry IN LISTS entries)
  string(REGEX MATCH "^(([^/]+)/[^ ]+) (.+)$" matched "${entry}")
  set(name "${CMAKE_MATCH_1}")
  set(suite "${CMAKE_MATCH_2}")
  set(words " ${CMAKE_MATCH_3} ")
  add_test("${name}" "${gb10_cts}" ctest-step probe . "${entry}")
  # Entries take turns in one worker, and the wait must not count against their time-outs.
  set_tests_properties("${name}" PROPERTIES LABELS "${suite}" FIXTURES_REQUIRED gb10_report
                       RESOURCE_LOCK gpu SKIP_RETURN_CODE 77)
  if(words MATCHES " needs_quiet_host ")
    # Another test beside it would make the machine look slow.
    set_tests_properties("${name}" PROPERTIES RUN_SERIAL TRUE)
  endif()
  # Under -j, CTest starts with the dearest, so this keeps the plan's order.
  math(EXPR cost "${cost} - 1")
  set_tests_properties("${name}" PROPERTIES COST ${cost})
endforeach()

add_test(report.merge "${gb10_cts}" ctest-step merge .)
set_tests_properties(report.merge PROPERTIES
                     FIXTURES_CLEANUP gb10_report LABELS report SKIP_RETURN_CODE 77)
