// How fast kernels stream through memory.
#include <algorithm>
#include <bit>

#include "fixtures/probe/probe.h"
#include "reports/health/figures.h"
#include "suites/common/host_memory.h"
#include "suites/health/matrix_size.h"
#include "suites/health/monitor.h"
#include "suites/health/stopwatch.h"

namespace gb10 {
namespace {

using health::kRowBytes;
using health::kRowThreads;

constexpr uint32_t kRowWords = kRowBytes / 4;
/// The matrix repeats these, so that the CPU's answer takes no time.
constexpr uint32_t kDistinctRows = 61;
/// The elements are integers up to 4, so the sums of all rounds are exact in f32. With many more
/// rounds, a bundle could not hold the case's steps.
constexpr uint32_t kRounds = 36;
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

/// A matrix, and ways to stream through it. Each lap adds to a result that check() holds to the
/// CPU's.
class Streams {
 public:
  /// `prefix` starts the names of the figures.
  Streams(Case& test, std::string_view prefix)
      : test_(test),
        prefix_(prefix),
        read_(test.kernel("k_read")),
        copy_(test.kernel("k_copy")),
        gemv_(test.kernel("k_gemv")),
        bytes_(matrixBytes(test)),
        rows_(static_cast<unsigned>(bytes_ / kRowBytes)),
        distinct_(drawRows(kDistinctRows, test.random())),
        factors_(drawRows(1, test.random())),
        answers_(distinct_, factors_),
        matrix_(test.output<uint8_t>(bytes_)),
        duplicate_(test.output<uint8_t>(bytes_ / 2)),
        vector_(test.input(factors_)),
        sums_(test.input(std::vector<uint32_t>(rows_))),
        copiedSums_(test.input(std::vector<uint32_t>(rows_ / 2))),
        products_(test.input(std::vector<float>(rows_))),
        rightCopies_(rows_ / 2),
        stopwatch_(test, size_t{5} * kRounds) {
    test.record("matrix_bytes", bytes_);
    test.launch(test.kernel("k_repeat_rows"), overRows(rows_),
                {matrix_, test.input(distinct_), kDistinctRows});
  }

  /// They take turns, so that a slow spell of one is seen beside the others.
  void enqueueRound() {
    timeCopy("copy_gb_s", rows_ / 2, bytes_, [&](size_t offset) {
      test_.enqueue(copy_, overRows(rows_ / 2 * health::kLoadsPerThread),
                    {matrix_.address(offset), duplicate_});
    });
    timeCopy("driver_copy_gb_s", rows_ / 2, bytes_, [&](size_t offset) {
      GB10_CUDA(cuMemcpyDtoD, duplicate_.address(), matrix_.address(offset), bytes_ / 2);
    });
    stopwatch_.lap(prefix_ + "read_gb_s", bytes_, [&] {
      test_.enqueue(read_, overRows(rows_), {matrix_, sums_});
    });
    stopwatch_.lap(prefix_ + "gemv_gb_s", bytes_, [&] {
      test_.enqueue(gemv_, overRows(rows_), {matrix_, vector_, products_});
    });
  }

  /// The driver may copy within the GPU by a kernel of its own, as it does on an H200. From pinned
  /// memory it takes the copy engine.
  HostWords pinRows() {
    HostWords pinned(test_, "pinned", size_t{pinnedRows() + kDistinctRows} * kRowWords);
    for (size_t word = 0; word < pinned.words().size(); ++word)
      pinned.words()[word] = distinct_[word % distinct_.size()];
    return pinned;
  }

  void enqueueEngineCopy(const HostWords& pinned) {
    const size_t bytes = size_t{pinnedRows()} * kRowBytes;
    timeCopy("pinned_to_device_gb_s", pinnedRows(), bytes, [&](size_t offset) {
      GB10_CUDA(cuMemcpyHtoDAsync, duplicate_.address(), &pinned.words()[offset / sizeof(uint32_t)],
                bytes, nullptr);
    });
  }

  /// After all the rounds.
  void check() {
    stopwatch_.finish();
    std::vector<uint32_t> rightSums(rows_);
    std::vector<float> rightProducts(rows_);
    for (uint32_t row = 0; row < rows_; ++row) {
      rightSums[row] = kRounds * answers_.sums[row % kDistinctRows];
      rightProducts[row] = kRounds * answers_.products[row % kDistinctRows];
    }
    test_.expectEqual("the checksums of the rows that were read", test_.read(sums_), rightSums);
    test_.expectEqual("the checksums of the rows that were copied", test_.read(copiedSums_),
                      rightCopies_);
    test_.expectEqual("the matrix-vector product", test_.read(products_), rightProducts);
  }

 private:
  static LaunchShape overRows(unsigned rows) { return {.grid = rows, .block = kRowThreads}; }
  unsigned pinnedRows() const { return std::min(rows_ / 2, 1024U); }

  /// `copyFrom` copies so many rows to the duplicate. Each copy starts a row later, so that none
  /// can pass on the one before.
  void timeCopy(const char* figure, unsigned rows, uint64_t bytesMoved,
                const std::function<void(size_t offset)>& copyFrom) {
    const uint32_t first = copies_++ % kDistinctRows;
    stopwatch_.lap(prefix_ + figure, bytesMoved, [&] { copyFrom(size_t{first} * kRowBytes); });
    test_.enqueue(read_, overRows(rows), {duplicate_, copiedSums_});
    for (uint32_t row = 0; row < rows; ++row)
      rightCopies_[row] += answers_.sums[(first + row) % kDistinctRows];
  }

  Case& test_;
  std::string prefix_;
  Kernel read_;
  Kernel copy_;
  Kernel gemv_;
  uint64_t bytes_;
  unsigned rows_;
  std::vector<uint32_t> distinct_;
  std::vector<uint32_t> factors_;
  RowAnswers answers_;
  Buffer<uint8_t> matrix_;
  Buffer<uint8_t> duplicate_;
  Buffer<uint32_t> vector_;
  Buffer<uint32_t> sums_;
  Buffer<uint32_t> copiedSums_;
  Buffer<float> products_;
  std::vector<uint32_t> rightCopies_;
  Stopwatch stopwatch_;
  uint32_t copies_ = 0;
};

void measureBandwidth(Case& test, bool isAfterIdle) {
  Streams streams(test, isAfterIdle ? kAfterIdle : "");
  const std::optional pinned = isAfterIdle ? std::optional(streams.pinRows()) : std::nullopt;
  Monitor monitor(test);
  // One thread brings the clock up from idle, and leaves the memory alone.
  if (isAfterIdle) monitor.lookOut(150);
  for (uint32_t round = 0; round < kRounds; ++round) {
    // Of uneven length, or a desktop's frames could fall on the same kernel in every round.
    monitor.lookOut(static_cast<unsigned>(test.random().integer(2, 7)));
    streams.enqueueRound();
    if (pinned) streams.enqueueEngineCopy(*pinned);
  }
  monitor.sense();
  monitor.finish();
  streams.check();
}

const char* const kSlowState =
    "https://github.com/tonyd2wild/DeepSeek-V4.1-Flash-vLLM-DGX-Spark/issues/1";

Build streamsBuild() {
  return {.file = "health/health_bandwidth.cu", .opcodes = {"LDG.E.128", "STG.E.128"}};
}

}  // namespace

// Early, since `mma` was measured 3% slower at the end of a run.
GB10_SUITE(health, {.title = "Speed and memory health",
                    .place = 42,
                    .traits = {Trait::kTimed, Trait::kNeedsQuietHost}})

GB10_PROBE(health, AfterIdle,
           {.about = "Before any other case has loaded the GPU, its kernels and its copy engine "
                     "stream through memory as fast as usual.",
            .source = ownReference(kSlowState),
            .build = streamsBuild(),
            .moreBuilds = std::vector{timingBuild()},
            .omittable = true,
            .traits = {Trait::kRunsFirst},
            .run = [](Case& test) { measureBandwidth(test, /*isAfterIdle=*/true); }})

GB10_PROBE(health, Bandwidth,
           {.about = "A read, a copy and a matrix-vector product, each far larger than the cache, "
                     "are right and as fast as usual.",
            .source = ownReference(kSlowState),
            .build = streamsBuild(),
            .moreBuilds = std::vector{timingBuild()},
            .omittable = true,
            .run = [](Case& test) { measureBandwidth(test, /*isAfterIdle=*/false); }})

}  // namespace gb10
