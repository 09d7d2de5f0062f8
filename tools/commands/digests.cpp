#include <cstdio>

#include "fixtures/reference/conversion_digest.h"
#include "support/text_file.h"
#include "tools/cli/command.h"

namespace gb10 {
namespace {

class Digests : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("-o,--output", output_, "FILE", "Write here instead of to standard output");
  }

  Exit run() override {
    writeTextFile(output_, goldenDigestsText());
    return Exit::kPass;
  }

 private:
  std::string output_ = "-";
};

const bool kAdded =
    addCommand<Digests>("digests", "Compute the convert suite's golden digests on the CPU");

}  // namespace
}  // namespace gb10
