#include "suites/user/blame/experiment.h"

#include <algorithm>

#include "fixtures/cubin/contents.h"
#include "suites/user/blame/helper_kernels.h"

namespace gb10::blame {

Experiment::Experiment(Case& itsCase, Kernel itsKernel, const LaunchShape& itsShape,
                       Workload& itsWorkload)
    : test(itsCase),
      kernel(std::move(itsKernel)),
      shape(itsShape),
      workload(itsWorkload),
      // What the driver makes of PTX cannot be seen.
      dependences(kernel.image->cubin ? dependencesOf(kernel.image->bytes, kernel.name)
                                      : Dependences{.onOrder = true, .onOtherBlocks = true}) {}

bool Experiment::mayStall(const Function& code, unsigned sms, unsigned formerSms) const {
  if (!dependences.onOtherBlocks) return false;
  const auto blocksInSm = [&](const Function& function) {
    int blocks = 0;
    function.configure(shape);
    GB10_CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function.handle(),
              static_cast<int>(shape.block.count()), shape.sharedBytes);
    return static_cast<uint64_t>(blocks);
  };
  return blocksInSm(code) * sms <
         std::min(shape.grid.count(), blocksInSm(*kernel.function) * formerSms);
}

std::optional<Answer> Experiment::run(const Conditions& conditions) {
  const Function& code = conditions.code ? conditions.code->function : *kernel.function;
  const unsigned allSms = test.device().multiprocessors();
  LaunchShape launched = shape;
  std::optional<GroupStream> stream;
  std::chrono::steady_clock::time_point start;
  try {
    if (mayStall(code, conditions.sms ? conditions.sms->size() : allSms, allSms))
      return std::nullopt;
    if (conditions.sms) launched.stream = stream.emplace(test.device(), *conditions.sms).get();
    code.configure(launched);
    const std::vector<Argument> arguments = workload.prepare(code);
    test.synchronize();
    test.enter(Stage::kLaunch);
    start = std::chrono::steady_clock::now();
    fillSharedMemory(test, conditions.sharedWord);
    // In one stream the kernel follows at once, before another process can come between them.
    if (stream) GB10_CUDA(cuCtxSynchronize);
    code.enqueue(launched, arguments);
  } catch (const DriverError& error) {
    if (isFault(error.code())) throw;
    return std::nullopt;
  }
  test.synchronize();
  if (const Seconds taken = std::chrono::steady_clock::now() - start;
      !conditions.code && !conditions.sms)
    duration_ = std::min(taken, duration_.value_or(taken));
  return workload.collect();
}

bool Experiment::agree(const Answer& first, const Answer& second) const {
  return (first.isRight && second.isRight) || first.pieces == second.pieces ||
         (dependences.onOrder && workload.differByRounding(first, second));
}

}  // namespace gb10::blame
