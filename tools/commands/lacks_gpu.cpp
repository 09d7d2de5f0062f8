#include "tools/cli/command.h"
#include "tools/runner/plan.h"

namespace gb10 {
namespace {

/// For scripts: succeeds if an offline run may take the place of one on the GPU.
class LacksGpu : public Command {
 public:
  void declare(Arguments&) override {}
  Exit run() override { return checkGpuInTurn().mayGoOffline() ? Exit::kPass : Exit::kFail; }
};

const bool kAdded = addCommand<LacksGpu>("lacks-gpu", "");

}  // namespace
}  // namespace gb10
