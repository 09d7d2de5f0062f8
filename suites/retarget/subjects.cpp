#include "suites/retarget/subjects.h"

#include <cmath>
#include <numeric>
#include <stdexcept>

#include <fmt/format.h>

#include "support/text.h"

namespace gb10 {
namespace {

using Words = std::vector<uint32_t>;

constexpr unsigned kWarp = 32;

void checkBaseline(Case& test, const Kernel& kernel) {
  const Buffer out = test.output(kWarp);
  test.launch(kernel, {.block = kWarp}, {out});
  const Words words = test.read(out);
  test.record("first_words", fmt::format("{}", fmt::join(std::span(words).first(8), ", ")));
  Words expected;
  for (unsigned thread = 0; thread < kWarp; ++thread) expected.push_back(2 * thread + 1);
  test.expectEqual("words", words, expected);
}

Words launchMarker(Case& test, const Kernel& kernel) {
  const Buffer out = test.output(kWarp);
  test.launch(kernel, {.block = kWarp}, {out});
  return test.read(out);
}

Words markedWith(uint32_t marker) {
  Words words;
  for (unsigned thread = 0; thread < kWarp; ++thread) words.push_back(thread ^ marker);
  return words;
}

void checkMarker(Case& test, const Kernel& kernel) {
  test.expectEqual("words", launchMarker(test, kernel), markedWith(kMarker.before));
}

/// For a kernel with one word in and one out for each thread.
Words launchOn(const Words& values, Case& test, const Kernel& kernel) {
  const Buffer out = test.output(values.size());
  test.launch(kernel, {.block = static_cast<unsigned>(values.size())}, {test.input(values), out});
  return test.read(out);
}

void checkReduce(Case& test, const Kernel& kernel) {
  constexpr unsigned kWarps = 4;
  const Words values = test.random().bits(size_t{kWarps} * kWarp);
  Words expected;
  for (unsigned thread = 0; thread < values.size(); ++thread) {
    const auto nextWarp = values.begin() + (thread / kWarp + 1) % kWarps * kWarp;
    expected.push_back(std::accumulate(nextWarp, nextWarp + kWarp, values[thread]));
  }
  test.expectEqual("sums", launchOn(values, test, kernel), expected);
}

void checkTable(Case& test, const Kernel& kernel) {
  constexpr uint32_t kPrimes[] = {2, 3, 5, 7, 11, 13, 17, 19};
  const Words values = test.random().bits(128);
  Words expected;
  for (const uint32_t word : values) expected.push_back(word * kPrimes[word % 8]);
  test.expectEqual("products", launchOn(values, test, kernel), expected);
}

void checkFp64(Case& test, const Kernel& kernel) {
  constexpr size_t kTerms = 8;
  const double point = test.random().real(-2, 2);
  std::vector<double> terms(kWarp * kTerms);
  std::vector<double> expected(kWarp);
  for (size_t index = 0; index < terms.size(); ++index) {
    terms[index] = test.random().real(-1, 1);
    expected[index / kTerms] = std::fma(expected[index / kTerms], point, terms[index]);
  }
  const Buffer out = test.output<double>(kWarp);
  test.launch(kernel, {.block = kWarp}, {test.input(terms), out, point});
  test.expectEqual("polynomials", test.read(out), expected);
}

/// With this shape the fragments, lane after lane, are the matrices in their natural order.
void checkMma(Case& test, const Kernel& kernel) {
  constexpr size_t kSide = 8;
  constexpr size_t kDepth = 16;
  const auto rows = test.random().bits<uint8_t>(kSide * kDepth);
  const auto columns = test.random().bits<uint8_t>(kSide * kDepth);
  Words expected;
  for (size_t index = 0; index < kSide * kSide; ++index) {
    const auto row = std::span(rows).subspan(index / kSide * kDepth, kDepth);
    expected.push_back(
        std::inner_product(row.begin(), row.end(), &columns[index % kSide * kDepth], 0u));
  }
  const Buffer out = test.output(expected.size());
  test.launch(kernel, {.block = kWarp}, {test.input(rows), test.input(columns), out});
  test.expectEqual("products", test.read(out), expected);
}

void checkTcgen05(Case& test, const Kernel& kernel) {
  const Words values = test.random().bits(kWarp);
  test.expectEqual("words", launchOn(values, test, kernel), values);
}

constexpr Subject kSubjects[] = {
    {"baseline", "STG", checkBaseline},   {"marker", "0x5ca1ab1e", checkMarker},
    {"reduce", "SHFL.BFLY", checkReduce}, {"table", "c[0x3]", checkTable},
    {"fp64", "DFMA", checkFp64},          {"mma", "IMMA", checkMma},
    {"tcgen05", "LDTM", checkTcgen05}};

}  // namespace

std::string Subject::kernelName() const { return "k_" + std::string(name); }

Build Subject::build(std::string_view from) const {
  std::string define;
  for (const char letter : name) define += static_cast<char>(std::toupper(letter));
  if (name == "marker") define += fmt::format("={:#x}", kMarker.before);
  Build build{
      .file = "retarget/retarget.cu", .name = idPart(name) + idPart(from), .defines = {define}};
  if (name == "tcgen05") build.needs = {"tcgen05.alloc"};
  if (from == kNative) {
    build.opcodes = {std::string(opcode)};
  } else {
    build.target = Target::parse(from);
  }
  return build;
}

const Subject& subjectOf(const Params& params) {
  for (const Subject& subject : kSubjects) {
    if (subject.name == params.text("kernel")) return subject;
  }
  throw std::logic_error("no kernel is called " + params.text("kernel"));
}

void checkPatchedMarker(Case& test, const Kernel& kernel) {
  const Words words = launchMarker(test, kernel);
  if (words == markedWith(kMarker.before)) {
    test.deviation(
        "the output has the compiled constant, so the driver did not run the patched "
        ".text; from sm_100 on it may rebuild code from the cubin's Mercury sections");
    return;
  }
  test.expectEqual("words", words, markedWith(kMarker.after));
}

std::string parameterBaseRefusal() {
  // Eager loading does in cuModuleLoad what is otherwise left to the function's lookup.
  const bool isEager = environmentVariable("CUDA_MODULE_LOADING") == "EAGER";
  return isEager ? "other_parameter_base_eager" : "other_parameter_base";
}

void recordLikenessToNative(Case& test, const ImageRef& image, const ImageRef& native) {
  const std::optional<std::string> difference =
      native ? machineCodeDifference(image->bytes, native->bytes)
             : "this device's target cannot build the kernel";
  test.record("code_identical_to_native", !difference);
  if (difference) test.record("code_difference", *difference);
}

}  // namespace gb10
