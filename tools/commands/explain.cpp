#include <algorithm>

#include "support/error.h"
#include "support/pasted_text.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/explain/explanation.h"

namespace gb10 {
namespace {

class Explain : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts(
        "error", words_, "TEXT",
        "An error's line, a traceback, a log, a CUDA error's name or number, or an Xid; "
        "or a file with one of those, or - for standard input");
    arguments.flag("--json", json_, "Print JSON");
    arguments.footer(
        "A bare number is a CUDA error if one has that number, and otherwise an Xid.\n"
        "Exit status: 0 if it knows the error; 2 if the input is empty, unreadable or over 64 "
        "MiB;\n"
        "3 if it does not know the error.");
  }

  Exit run() override {
    if (words_.empty()) throw InputError("explain: give an error's text, a file or -. See --help.");
    const Explanation explanation(readInput());
    printTo(stdout, "{}", json_ ? explanation.json() : explanation.text());
    return explanation.isKnown() ? Exit::kPass : Exit::kIncomplete;
  }

 private:
  std::string readInput() const {
    const auto isFile = [](const std::string& word) {
      std::error_code absent;
      return std::filesystem::is_regular_file(word, absent);
    };
    if (words_.size() == 1 && looksLikeNameOfLog(words_[0])) return readLog(words_[0]);
    if (!std::ranges::all_of(words_, isFile)) return join(words_, " ");
    if (words_.size() > 1) throw InputError("give one file at a time, or join them with cat");
    return readLog(words_[0]);
  }

  std::vector<std::string> words_;
  bool json_ = false;
};

const bool kAdded =
    addCommand<Explain>("explain", "Say what an error message means on a GB10, and what to do");

}  // namespace
}  // namespace gb10
