#include "suites/health/tested_memory.h"

#include <fmt/core.h>

#include "fixtures/probe/meter.h"
#include "support/text.h"

namespace gb10 {

Build TestedMemory::build() {
  return {.file = "health/health_memory.cu", .opcodes = {"LDG.E.128", "STG.E.128"}};
}

TestedMemory::TestedMemory(Case& test, uint64_t unitBytes)
    : test_(test),
      write_(test.kernel(test.compile(build()), "k_write_pass")),
      check_(test.kernel(write_.image, "k_check_pass")),
      log_(test.input(std::vector<health::MemoryLog>(1))) {
  // What follows it is small. A test that fits the cache would never reach the memory.
  constexpr uint64_t kLeftOver = uint64_t{4} << 20;
  const uint64_t least =
      uint64_t{8} * test.device().attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) + unitBytes;
  const uint64_t wanted = std::max(Meter(test).spareBytes(), least + kLeftOver) - kLeftOver;
  words_ = test.output<uint64_t>(wanted / unitBytes * unitBytes / sizeof(uint64_t));
  test.measure("tested_mib", bytes() >> 20);
}

LaunchShape TestedMemory::shape() const {
  return {.grid = static_cast<unsigned>(bytes() / health::kRowBytes), .block = health::kRowThreads};
}

void TestedMemory::enqueueWrite(const health::Pass& pass) {
  test_.enqueue(write_, shape(), {words_, pass});
}

void TestedMemory::enqueueCheck(const health::Pass& pass) {
  test_.enqueue(check_, shape(), {words_, pass, log_});
  rowsToCheck_ += shape().grid.x;
}

void TestedMemory::passThroughHost(const health::Pass& pass) {
  std::vector<uint64_t> row(health::kRowBytes / sizeof(uint64_t));
  // Near the start, which even a short soak comes to.
  const uint64_t first = row.size() * test_.random().integer(0, 15);
  std::vector<uint64_t> expected;
  for (uint64_t word = 0; word < row.size(); ++word)
    expected.push_back(health::wordOf(pass, first + word));
  test_.synchronize();
  GB10_CUDA(cuMemcpyDtoH, row.data(), words_.address(first), health::kRowBytes);
  test_.expectEqual(fmt::format("the words from offset {:#x}, as the CPU reads them", 8 * first),
                    row, expected);
  test_.offerToSabotage(std::span(row));
  GB10_CUDA(cuMemcpyHtoD, words_.address(first), row.data(), health::kRowBytes);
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
