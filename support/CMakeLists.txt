gb10_library(gb10_support . fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(gb10_support PRIVATE gb10_llvm_support ZLIB::ZLIB)
target_compile_definitions(gb10_support PRIVATE ZLIB_CONST)
