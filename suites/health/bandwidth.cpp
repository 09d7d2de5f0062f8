// How fast kernels stream through memory.
#include <bit>

#include "fixtures/probe/probe.h"
#include "suites/health/monitor.h"
#include "suites/health/stopwatch.h"

namespace gb10 {
namespace {

using health::kRowBytes;
using health::kRowThreads;

constexpr uint32_t kRowWords = kRowBytes / 4;
/// The matrix repeats these, so that the CPU's answer takes no time.
constexpr uint32_t kDistinctRows = 61;
/// The elements are integers up to 4, so the sums of all rounds are exact in f32.
constexpr uint32_t kRounds = 48;
static_assert(uint64_t{kRounds} * 2 * kRowWords * 16 < 1 << 24);

std::vector<uint32_t> drawRows(uint32_t rows, Random& random) {
  const auto element = [&] {
    return std::bit_cast<uint32_t>(static_cast<float>(random.integer(-4, 4)));
  };
  std::vector<uint32_t> words(size_t{rows} * kRowWords);
  for (uint32_t& word : words) {
    word = element();
    word |= element() >> 16;
  }
  return words;
}

/// What one launch adds for each distinct row.
struct RowAnswers {
  RowAnswers(const std::vector<uint32_t>& rows, const std::vector<uint32_t>& vector) {
    const auto low = [](uint32_t word) { return std::bit_cast<float>(word << 16); };
    const auto high = [](uint32_t word) { return std::bit_cast<float>(word >> 16 << 16); };
    for (size_t index = 0; index < rows.size(); ++index) {
      const uint32_t column = index % kRowWords;
      sums[index / kRowWords] += health::weighted(rows[index], column);
      products[index / kRowWords] +=
          low(rows[index]) * low(vector[column]) + high(rows[index]) * high(vector[column]);
    }
  }

  std::array<uint32_t, kDistinctRows> sums{};
  std::array<float, kDistinctRows> products{};
};

void measureBandwidth(Case& test) {
  const Kernel read = test.kernel("k_read");
  const Kernel copy = test.kernel("k_copy");
  const Kernel gemv = test.kernel("k_gemv");
  const uint64_t bytes =
      std::bit_ceil(uint64_t{16} * test.device().attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
  test.record("matrix_bytes", bytes);
  const auto rows = static_cast<unsigned>(bytes / kRowBytes);
  const std::vector<uint32_t> distinct = drawRows(kDistinctRows, test.random());
  const std::vector<uint32_t> factors = drawRows(1, test.random());
  const Buffer matrix = test.output<uint8_t>(bytes);
  const Buffer duplicate = test.output<uint8_t>(bytes / 2);
  const Buffer vector = test.input(factors);
  const Buffer sums = test.input(std::vector<uint32_t>(rows));
  const Buffer copiedSums = test.input(std::vector<uint32_t>(rows / 2));
  const Buffer products = test.input(std::vector<float>(rows));
  const LaunchShape overMatrix{.grid = rows, .block = kRowThreads};
  test.launch(test.kernel("k_repeat_rows"), overMatrix,
              {matrix, test.input(distinct), kDistinctRows});

  // The three take turns, so that a slow spell of one is seen beside the others.
  Monitor monitor(test);
  Stopwatch stopwatch(test, size_t{3} * kRounds);
  for (uint32_t round = 0; round < kRounds; ++round) {
    monitor.lookOut(3);
    // Each copy starts a row later, so that none can pass on the one before.
    stopwatch.lap("copy_gb_s", bytes, [&] {
      test.enqueue(copy, {.grid = rows / 2 * health::kLoadsPerThread, .block = kRowThreads},
                   {matrix.address(size_t{round} * kRowBytes), duplicate});
    });
    test.enqueue(read, {.grid = rows / 2, .block = kRowThreads}, {duplicate, copiedSums});
    stopwatch.lap("read_gb_s", bytes, [&] { test.enqueue(read, overMatrix, {matrix, sums}); });
    stopwatch.lap("gemv_gb_s", bytes, [&] {
      test.enqueue(gemv, overMatrix, {matrix, vector, products});
    });
  }
  monitor.sense();
  stopwatch.finish();
  monitor.finish();

  const RowAnswers answers(distinct, factors);
  std::vector<uint32_t> rightSums(rows);
  std::vector<uint32_t> rightCopies(rows / 2);
  std::vector<float> rightProducts(rows);
  for (uint32_t row = 0; row < rows; ++row) {
    rightSums[row] = kRounds * answers.sums[row % kDistinctRows];
    rightProducts[row] = kRounds * answers.products[row % kDistinctRows];
    for (uint32_t round = 0; round < kRounds && row < rows / 2; ++round)
      rightCopies[row] += answers.sums[(row + round) % kDistinctRows];
  }
  test.expectEqual("the checksums of the rows that were read", test.read(sums), rightSums);
  test.expectEqual("the checksums of the rows that were copied", test.read(copiedSums),
                   rightCopies);
  test.expectEqual("the matrix-vector product", test.read(products), rightProducts);
}

}  // namespace

GB10_PROBE(health, Bandwidth,
           {.about = "A read, a copy and a matrix-vector product, each far larger than the cache, "
                     "are right and as fast as usual.",
            .source = ownReference(
                "https://github.com/tonyd2wild/DeepSeek-V4.1-Flash-vLLM-DGX-Spark/issues/1"),
            .build = Build{.file = "health_bandwidth.cu", .opcodes = {"LDG.E.128", "STG.E.128"}},
            .moreBuilds = std::vector{timingBuild()},
            .omittable = true,
            .run = measureBandwidth})

}  // namespace gb10
