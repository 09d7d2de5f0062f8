#include <algorithm>
#include <bit>
#include <map>

#include <fmt/core.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/probe.h"
#include "kernels/compiler/compiler_patterns.h"
#include "reports/reported_faults.h"

namespace gb10 {
namespace patterns {
namespace {

unsigned shuffledField(const unsigned* words, unsigned thread) {
  return magnitudes(std::bit_cast<TwoFields>(words[thread ^ 1]));
}

/// What largestMagnitude gives where the integer maximum has lost its negation.
unsigned largestWithoutNegation(const unsigned* words, unsigned thread) {
  const int x = static_cast<int>(words[thread]) >> 9;
  const int y = static_cast<int>(words[thread ^ 1]) >> 9;
  return largestMagnitude(words, thread) +
         3U * static_cast<unsigned>(larger(x, y) - larger(larger(x, -x), y));
}

struct Pattern {
  unsigned (*reference)(const unsigned* words, unsigned thread);
  /// The answer under a known fault, if one is known.
  unsigned (*miscompiled)(const unsigned* words, unsigned thread) = nullptr;
};

/// golden/reported-faults.json says where users met each.
const std::map<std::string, Pattern> kPatterns = {
    {"byteIndex", {byteIndex}},
    {"shuffledField", {shuffledField}},
    {"largestMagnitude", {largestMagnitude, largestWithoutNegation}},
    {"unitScale", {unitScale}},
    {"registerPressure", {registerPressure}}};

Matrix everyPattern() {
  std::vector<Value> names;
  for (const ReportedFault& fault : reportedFaults()) names.emplace_back(fault.pattern);
  return Matrix().axis("pattern", names);
}

void checkPattern(Case& test) {
  const std::string& name = test.params().text("pattern");
  const Pattern& pattern = kPatterns.at(name);
  const ReportedFault& fault = *std::ranges::find(reportedFaults(), name, &ReportedFault::pattern);
  test.expect({.basis = Basis::kReference,
               .source = fmt::format("the same C++ on the host; compare {}", fault.report)});
  const Kernel kernel = test.kernel("k_" + name);
  std::vector<uint32_t> words = test.random().bits(kWords);
  for (size_t index = 3; index < kWords; index += 7)
    words[index] =
        index % 2 == 0 ? (words[index] << 16 | 0x8000) : (words[index] >> 16 | 0x80000000);
  const Buffer out = test.output(kWords);
  test.launch(kernel, {.grid = kWords / 128, .block = 128}, {test.input(words), out});
  const auto answersOf = [&](auto function) {
    std::vector<uint32_t> answers;
    for (unsigned thread = 0; thread < kWords; ++thread)
      answers.push_back(function(words.data(), thread));
    return answers;
  };
  const std::vector<uint32_t> actual = test.read(out);
  const std::vector<uint32_t> expected = answersOf(pattern.reference);
  if (actual == expected || pattern.miscompiled == nullptr ||
      actual != answersOf(pattern.miscompiled)) {
    test.expectEqual("words", actual, expected);
    return;
  }
  Capture(test).compare("words", Case::bytesOf(actual), Case::bytesOf(expected), sizeof(uint32_t));
  test.mismatch("every word is just what the known fault gives", {{"as_the_known_fault", true}});
}

}  // namespace
}  // namespace patterns

GB10_PROBE(
    compiler, ReportedPattern,
    {.about = "Code of the kinds that users have had compiled wrongly gives the host's answer.",
     .source = ownReference("https://github.com/ggml-org/llama.cpp/issues/28581"),
     .matrix = patterns::everyPattern(),
     .build = Build{.file = "compiler/compiler_patterns.cu"},
     .omittable = true,
     .run = patterns::checkPattern})

}  // namespace gb10
