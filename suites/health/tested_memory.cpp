#include "suites/health/tested_memory.h"

#include <fmt/core.h>

#include "fixtures/probe/meter.h"
#include "reports/health/telemetry.h"
#include "support/text.h"

namespace gb10 {

Build TestedMemory::build() {
  return {.file = "health/health_memory.cu", .opcodes = {"LDG.E.128", "STG.E.128"}};
}

TestedMemory::TestedMemory(Case& test, uint64_t unitBytes, bool growsInSteps)
    : test_(test),
      write_(test.kernel(test.compile(build()), "k_write_pass")),
      check_(test.kernel(write_.image, "k_check_pass")),
      log_(test.input(std::vector<health::MemoryLog>(1))) {
  // What follows it is small. A test that fits the cache would never reach the memory.
  constexpr uint64_t kLeftOver = uint64_t{4} << 20;
  const uint64_t least =
      uint64_t{8} * test.device().attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) + unitBytes;
  const uint64_t wanted = std::max(Meter(test).spareBytes(), least + kLeftOver) - kLeftOver;
  test.measure(telemetry::kFreeMemory, test.device().availableBytes() >> 20);
  if (growsInSteps) {
    grow(wanted, std::max(least, std::min(wanted / 32, uint64_t{2} << 30)), unitBytes);
  } else {
    bytes_ = wanted / unitBytes * unitBytes;
    pieces_ = {test.output<uint64_t>(bytes_ / sizeof(uint64_t))};
  }
  test.measure(telemetry::kTestedMemory, bytes_ >> 20);
  if (const uint64_t asked = MemoryBudget::usersLimit().value_or(0);
      asked > bytes_ + bytes_ / 8 + 2 * kLeftOver)
    test.measure(telemetry::kAskedMemory, asked >> 20);
}

void TestedMemory::grow(uint64_t wanted, uint64_t stepBytes, uint64_t unitBytes) {
  const uint64_t reserve = MemoryBudget::reserveOf(test_.device());
  leastForHost_ = reserve / 2;
  while (wanted - bytes_ >= unitBytes) {
    const uint64_t step = std::min(wanted - bytes_, stepBytes) / unitBytes * unitBytes;
    if (!pieces_.empty() && !hostHas(reserve + step)) return;
    try {
      pieces_.push_back(test_.output<uint64_t>(step / sizeof(uint64_t)));
    } catch (const EnvironmentError&) {
      if (pieces_.empty()) throw;
      return;
    }
    bytes_ += step;
    // The piece is in use once it is poisoned, and only then is the host's figure sure to count it.
    test_.synchronize();
  }
}

bool TestedMemory::hostHas(uint64_t bytes) const {
  return !test_.device().isIntegrated() || test_.device().availableBytes() >= bytes;
}

void TestedMemory::giveWayToHost() const {
  if (!hostHas(leastForHost_))
    throw EnvironmentError(
        "other work has taken nearly all the memory, so the case gave its own back");
}

void TestedMemory::enqueueOnEachPiece(const Kernel& kernel, health::Pass pass,
                                      const std::vector<Argument>& more) {
  for (const Buffer<uint64_t>& piece : pieces_) {
    std::vector<Argument> arguments = {piece, pass};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const auto rows = static_cast<unsigned>(piece.memory->size() / health::kRowBytes);
    test_.enqueue(kernel, {.grid = rows, .block = health::kRowThreads}, arguments);
    pass.firstWord += piece.size();
  }
}

void TestedMemory::enqueueWrite(const health::Pass& pass) { enqueueOnEachPiece(write_, pass, {}); }

void TestedMemory::enqueueCheck(const health::Pass& pass) {
  enqueueOnEachPiece(check_, pass, {log_});
  rowsToCheck_ += bytes_ / health::kRowBytes;
}

void TestedMemory::passThroughHost(const health::Pass& pass) {
  std::vector<uint64_t> row(health::kRowBytes / sizeof(uint64_t));
  // Near the start, which even a short soak comes to.
  const uint64_t first = row.size() * test_.random().integer(0, 15);
  std::vector<uint64_t> expected;
  for (uint64_t word = 0; word < row.size(); ++word)
    expected.push_back(health::wordOf(pass, first + word));
  test_.synchronize();
  GB10_CUDA(cuMemcpyDtoH, row.data(), pieces_[0].address(first), health::kRowBytes);
  test_.expectEqual(fmt::format("the words from offset {:#x}, as the CPU reads them", 8 * first),
                    row, expected);
  test_.offerToSabotage(std::span(row));
  GB10_CUDA(cuMemcpyHtoD, pieces_[0].address(first), row.data(), health::kRowBytes);
}

bool TestedMemory::isRightSoFar() {
  const health::MemoryLog log = test_.peek(log_).front();
  if (log.wrongWords > 0) {
    std::string detail =
        fmt::format("{} of memory came back wrong", counted(log.wrongWords, "word"));
    for (const auto& word :
         std::span(log.first, std::min<size_t>(log.wrongWords, health::MemoryLog::kKept))) {
      detail += fmt::format(
          "; at offset {:#x} the bits {:#018x} flipped, where {:#018x} was written (read by SM {})",
          word.offset, word.expected ^ word.got, word.expected, word.sm);
    }
    test_.mismatch(detail);
    return false;
  }
  if (log.checkedRows != rowsToCheck_) {
    test_.mismatch(
        fmt::format("the GPU checked {} of {} rows of memory", log.checkedRows, rowsToCheck_));
    return false;
  }
  test_.compared();
  return true;
}

}  // namespace gb10
