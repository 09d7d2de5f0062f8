#include <fmt/core.h>

#include "support/error.h"
#include "support/files.h"
#include "support/terminal.h"
#include "tools/cli/command.h"

namespace gb10 {
namespace {

class CtestDir : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("DIR", folder_, "DIR", "The folder to make");
  }

  Exit run() override {
    constexpr std::string_view kHeading = "# Written by gb10-cts ctest-dir.\n";
    const Path file = Path(folder_) / "CTestTestfile.cmake";
    const Path custom = Path(folder_) / "CTestCustom.cmake";
    for (const Path& each : {file, custom}) {
      std::error_code ignored;
      if (std::filesystem::exists(each, ignored) && !readFile(each).starts_with(kHeading)) {
        throw InputError(
            fmt::format("{} belongs to something else; choose another folder", each.string()));
      }
    }
    writeFileAtomically(
        custom, fmt::format("{}set(CTEST_CUSTOM_POST_TEST [==[\"{}\" ctest-step summary .]==])\n",
                            kHeading, (programFolder() / "gb10-cts").string()));
    writeFileAtomically(file, fmt::format("{}include([==[{}]==])\n", kHeading,
                                          (dataFolder() / "CTestEntries.cmake").string()));
    printTo(stdout, "ctest --test-dir {}\n", folder_);
    return Exit::kPass;
  }

 private:
  std::string folder_;
};

const bool kAdded =
    addCommand<CtestDir>("ctest-dir", "Make a folder in which CTest runs the suite");

}  // namespace
}  // namespace gb10
