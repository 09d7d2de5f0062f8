#include <cstdio>
#include <string_view>

#include "support/error.h"
#include "support/terminal.h"
#include "tools/worker/modes.h"

int main(int argc, char** argv) {
  constexpr std::string_view kRequest = "--request=";
  try {
    if (argc == 2 && std::string_view(argv[1]).starts_with(kRequest)) {
      gb10::serveRequest(argv[1] + kRequest.size());
    }
    return gb10::runStandalone(argc, argv);
  } catch (const std::exception& error) {
    gb10::printTo(stderr, "gb10-cts-suites: {}\n", error.what());
    return dynamic_cast<const gb10::InputError*>(&error) != nullptr ? 2 : 3;
  }
}
