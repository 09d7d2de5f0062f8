// Vector accesses and st.bulk.
#include <algorithm>

#include "fixtures/probe/probe.h"
#include "suites/common/forms.h"

namespace gb10 {
namespace {

constexpr unsigned kBlocks = 2;

Build accessBuild() {
  return {.file = "memory/memory_access.cu",
          .opcodes = {{"LDG.E.128.CONSTANT", "", "k_v4_b32"},
                      {"STG.E.128", "", "k_v2_b64"},
                      {"LDS.128", "", "k_v4_b32"},
                      {"STS.64", "", "k_v4_b16"}}};
}

std::vector<Value> accesses() {
  return {"load", "store", "loadReadOnly", "loadShared", "storeShared"};
}

Matrix vectorsOf(const std::vector<Value>& forms) {
  return Matrix().axis("form", forms).axis("access", accesses()).axis("block", {33, 256});
}

void checkVectors(Case& test) {
  const Params& params = test.params();
  const std::string& form = params.text("form");
  const Kernel kernel = test.kernel(kernelOfForm("", form));
  const unsigned words = std::stoi(form.substr(1)) * std::stoi(form.substr(4)) / 32;
  const unsigned block = params.count("block");
  const std::vector<uint32_t> values = test.random().bits(size_t{kBlocks} * block * words);
  const Buffer out = test.output(values.size());
  test.launch(kernel, {.grid = kBlocks, .block = block},
              {test.input(values), choiceOf(params, "access", accesses()), out});
  test.expectEqual("words", test.read(out), values, byThread(block, words));
}

Matrix rangesToClear() {
  return Matrix()
      .axis("offset", {0, 48})
      .axis("bytes", {8, 24, 4104, "max"})
      .axis("block", {32, 256});
}

void checkClearing(Case& test) {
  constexpr unsigned kUntouchedTail = 256;
  const Kernel kernel = test.kernel("k_clear");
  const unsigned offset = test.params().count("offset");
  const unsigned most = test.device().maxSharedBytes();
  if (test.params().is("bytes", "max")) test.resolve("bytes", most - offset);
  const unsigned bytes = test.params().count("bytes");
  const unsigned sharedBytes = std::min(most, offset + bytes + kUntouchedTail);
  const unsigned words = sharedBytes / 4;

  std::vector<uint32_t> values = test.random().bits(size_t{kBlocks} * words);
  const Buffer out = test.output(values.size());
  test.launch(kernel,
              {.grid = kBlocks, .block = test.params().count("block"), .sharedBytes = sharedBytes},
              {test.input(values), words, offset, uint64_t{bytes}, out});

  for (size_t first = offset / 4; first < values.size(); first += words)
    std::fill_n(&values[first], bytes / 4, 0);
  test.expectEqual("words", test.read(out), values);
}

}  // namespace

GB10_SUITE(memory, {.title = "Loads, atomics and ordering", .place = 110})

GB10_PROBE(memory, VectorAccess,
           {.about = "Loads and stores of up to 128 bits move each part to its place.",
            .source = isaSection("data-movement-and-conversion-instructions-ld"),
            .feature = "vector loads and stores",
            .matrix = vectorsOf({"v2.b16", "v4.b16", "v2.b32", "v4.b32", "v2.b64"}),
            .build = accessBuild(),
            .omittable = true,
            .run = checkVectors})

GB10_PROBE(memory, Access256,
           {.about = "Loads and stores of 256 bits move each part to its place.",
            .source = isaSection("data-movement-and-conversion-instructions-ld"),
            .feature = "256-bit loads and stores",
            .instructions = {"st*.v8", "ld*.v8"},
            .matrix = vectorsOf({"v8.b32", "v4.b64"}).where([](const Params& params) {
              return !params.text("access").ends_with("Shared");
            }),
            .build = Build{.file = "memory/memory_access_256.cu",
                           .needs = {"ld.v8.f32", "st.v8.f32"},
                           .opcodes = {"LDG.E.ENL2.256.CONSTANT", "STG.E.ENL2.256"}},
            .omittable = true,
            .run = checkVectors})

GB10_PROBE(
    memory, StBulkControl,
    {.about = "Plain stores clear a range of shared memory, in the frame that tests st.bulk.",
     .source = isaSection("data-movement-and-conversion-instructions-st"),
     .matrix = rangesToClear(),
     .build = accessBuild(),
     .omittable = true,
     .run = checkClearing})

GB10_PROBE(memory, StBulk,
           {.about = "st.bulk clears a range of shared memory, and nothing beside it.",
            .source = isaSection("data-movement-and-conversion-instructions-st-bulk"),
            .feature = "st.bulk",
            .instructions = {"st.bulk"},
            .matrix = rangesToClear(),
            .build = Build{.file = "memory/memory_st_bulk.cu",
                           .needs = {"st.bulk"},
                           .opcodes = {"UMEMSETS"}},
            .omittable = true,
            .run = checkClearing})

}  // namespace gb10
