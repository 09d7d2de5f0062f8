#include <chrono>
#include <cstring>

#include <fmt/format.h>

#include "fixtures/probe/probe.h"
#include "fixtures/reference/conversion_digest.h"
#include "kernels/convert/convert_digest.h"
#include "suites/convert/builds.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10 {
namespace {

const Conversion& formOf(const Params& params) {
  return conversionNamed("cvt." + params.text("cvt"));
}

ProbeSpec probeOf(std::string about, bool fromF32, void (*run)(Case&)) {
  std::vector<Value> names;
  for (const Conversion& form : allConversions()) {
    if ((form.from == kF32) != fromF32) continue;
    names.emplace_back(form.instruction().substr(std::strlen("cvt.")));
  }
  return {.about = std::move(about),
          .source = isaSection("data-movement-and-conversion-instructions-cvt"),
          .feature = [](const Params& params) { return featureOf(formOf(params)); },
          .opcode = "cvt",
          .matrix = Matrix().axis("cvt", names),
          .build = [](const Params& params) { return buildOf(formOf(params)); },
          .omittable = true,
          .run = run};
}

void reportReview(Case& test, const OutputReview& review) {
  if (review.unusual > 0) test.record("unusual_but_allowed", review.unusual);
  if (review.firstWrong.empty()) return test.compared();
  if (!review.hasAllWrong) return test.mismatch(review.firstWrong);
  test.mismatch(
      fmt::format("{} wrong; the first: {}", counted(review.wrong, "output"), review.firstWrong),
      {{"wrong_outputs", review.wrong},
       {"wrong_digest", fmt::format("{:#018x}", review.wrongDigest)}});
}

Replay replayWith(Case& test, const Kernel& kernel) {
  // Most sweeps need no replay, and so no memory for one.
  return [&test, kernel, digest = test.output<uint64_t>(1),
          outputs = Buffer<uint32_t>{}](uint32_t chunk) mutable {
    if (outputs.memory == nullptr) outputs = test.output(kChunkSize);
    test.launch(kernel, {.block = kSweepThreads}, {chunk, digest, outputs});
    return test.read(outputs);
  };
}

void checkSweep(Case& test) {
  const Conversion& form = formOf(test.params());
  const Kernel kernel = test.kernel(kernelOf(form));
  const RangeDigests golden = readGoldenDigests(dataFolder() / "golden/digests/convert.json", form);
  const Buffer digests = test.output<uint64_t>(kChunkCount);

  const auto start = std::chrono::steady_clock::now();
  test.launch(kernel, {.grid = kChunkCount, .block = kSweepThreads},
              {uint32_t{0}, digests, CUdeviceptr{0}});
  const OutputReview review =
      reviewSweep(form, test.read(digests), golden, replayWith(test, kernel));
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  test.measure("sweep_ms", time.count());
  reportReview(test, review);
}

void checkTable(Case& test) {
  constexpr unsigned kBlock = 256;
  const Conversion& form = formOf(test.params());
  const Kernel kernel = test.kernel(kernelOf(form));
  std::vector<uint32_t> registers;
  for (uint32_t index = 0; index < sweepLength(form); ++index) {
    const LaneInputs inputs = sweepInputs(form, index);
    registers.push_back(inputs.upper << laneBits(form.from) | inputs.lower);
  }
  const Buffer outputs = test.output(registers.size());
  test.launch(kernel, {.grid = static_cast<unsigned>(registers.size() / kBlock), .block = kBlock},
              {test.input(registers), outputs});
  reportReview(test, reviewOutputs(form, 0, test.read(outputs)));
}

}  // namespace

GB10_SUITE(convert, {.title = "Number formats", .place = 140})

GB10_PROBE(convert, FromF32,
           (probeOf("cvt is right for each of the 2^32 f32 inputs, in each lane.", true,
                    checkSweep)))

GB10_PROBE(convert, FromNarrow,
           (probeOf("cvt is right for each input of 16 bits or fewer, in each lane.", false,
                    checkTable)))

}  // namespace gb10
