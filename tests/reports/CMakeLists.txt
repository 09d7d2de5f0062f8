gb10_self_tests(filing)
target_sources(reports-tests PRIVATE page_fixture.cpp)
