#include "suites/user/blame/helper_kernels.h"

#include "fixtures/probe/capture.h"
#include "fixtures/toolchain/nvrtc.h"

namespace gb10::blame {
namespace {

const Function& helper(const Case& test, const std::string& name) {
  // Never unloaded: the log of the driver's calls is gone by the time that statics are destroyed.
  static Module& module = *new Module(helperImage(test.target()));
  return module.function(name);
}

}  // namespace

ByteView helperImage(Target target) {
  const Compilation& made = Build{"user/controls.cu"}.compile(target);
  if (!made.succeeded)
    throw EnvironmentError("the suite's own kernel does not compile: " + made.log);
  return asBytes(made.image);
}

void fillSharedMemory(Case& test, uint32_t word) {
  const Device& device = test.device();
  const LaunchShape shape{.grid = static_cast<unsigned>(2 * device.multiprocessors()),
                          .block = 1024,
                          .sharedBytes = device.maxSharedBytes()};
  try {
    Capture(test).leaveOut([&] {
      const Function& fill = helper(test, "k_fill_shared");
      fill.configure(shape);
      fill.enqueue(shape, {word, shape.sharedBytes / 4});
    });
  } catch (const DriverError& error) {
    if (isFault(error.code())) throw;
    // This must not pass for a refusal of the user's kernel.
    throw EnvironmentError(std::string("shared memory could not be poisoned: ") + error.what());
  }
}

std::set<unsigned> smsOf(Case& test, const SmGroup& group) {
  const unsigned blocks = 64 * group.size();
  const Buffer numbers = test.output(blocks);
  test.synchronize();
  const GroupStream stream(test.device(), group);
  helper(test, "k_note_sm").enqueue({.grid = blocks, .stream = stream.get()}, {numbers});
  test.synchronize();
  const std::vector<uint32_t> all = test.peek(numbers);
  return {all.begin(), all.end()};
}

}  // namespace gb10::blame
