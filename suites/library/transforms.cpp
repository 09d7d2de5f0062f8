// cuFFT. Most of its kernels are PTX, so this tests the driver's compiler too.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/probe.h"
#include "fixtures/probe/script.h"
#include "fixtures/reference/fourier.h"
#include "suites/common/library/vendor_library.h"
#include "suites/library/effort.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// cufftResult, from cufft.h. Some numbers are not used.
std::string nameOfStatus(const VendorLibrary& /*library*/, int status) {
  static const std::vector<std::string> names = split(
      "SUCCESS INVALID_PLAN ALLOC_FAILED INVALID_TYPE INVALID_VALUE INTERNAL_ERROR EXEC_FAILED "
      "SETUP_FAILED INVALID_SIZE UNALIGNED_DATA 10 INVALID_DEVICE 12 NO_WORKSPACE NOT_IMPLEMENTED "
      "15 NOT_SUPPORTED MISSING_DEPENDENCY NVRTC_FAILURE NVJITLINK_FAILURE NVSHMEM_FAILURE",
      ' ');
  return "CUFFT_" +
         (static_cast<size_t>(status) < names.size() ? names[status] : std::to_string(status));
}

const VendorLibrary::Kind kCufft = {
    .title = "cuFFT",
    .file = "libcufft.so.12",
    .mark = "cufftMakePlanMany",
    .version = [](const VendorLibrary& library) { return library.versionFrom("cufftGetProperty"); },
    .nameOfStatus = nameOfStatus,
    .outOfMemory = 2};

/// A cufftType. Its name says what goes in and what comes out: R and D are real, C and Z complex.
struct Kind {
  std::string_view name;
  int value;

  bool isDouble() const { return name[0] == 'D' || name[0] == 'Z'; }
  bool takesReal() const { return name[0] == 'R' || name[0] == 'D'; }
  bool givesReal() const { return name[2] == 'R' || name[2] == 'D'; }
};

constexpr Kind kKinds[] = {{"C2C", 0x29}, {"R2C", 0x2A}, {"C2R", 0x2C},
                           {"Z2Z", 0x69}, {"D2Z", 0x6A}, {"Z2D", 0x6C}};

/// Each takes another way through the library.
struct Size {
  const char* name;
  std::vector<int> extents;
  int batches = 3;

  size_t points() const {
    return std::reduce(extents.begin(), extents.end(), 1, std::multiplies());
  }
};

const std::vector<Size> kSizes = {{"power_of_two", {1024}},
                                  // The window of Whisper's spectrogram.
                                  {"small_primes", {400}},
                                  {"odd", {3 * 5 * 7 * 9}},
                                  {"large_prime", {8 * 31}},
                                  {"bluestein", {2 * 257}},
                                  {"beyond_shared_memory", {1 << 16}, 1},
                                  {"plane", {48, 64}},
                                  {"volume", {12, 10, 16}}};

const Kind& kindOf(const Params& params) {
  return *std::ranges::find(kKinds, params.text("kind"), &Kind::name);
}

/// The place of the opposite frequency.
size_t mirrored(size_t index, const Size& size) {
  size_t mirror = index - index % size.points();
  size_t stride = 1;
  for (auto extent = size.extents.rbegin(); extent != size.extents.rend(); stride *= *extent++)
    mirror += (*extent - index / stride % *extent) % *extent * stride;
  return mirror;
}

/// Exact in f32, and so small that every result is below 2: a flipped bit of an exponent then
/// shows.
Signal drawSignal(const Kind& kind, const Size& size, Random& random) {
  const double step = std::exp2(-22 - std::ceil(std::log2(size.points()) / 2));
  const auto draw = [&] { return step * static_cast<double>(random.integer(-(1 << 20), 1 << 20)); };
  Signal signal(size.points() * size.batches);
  for (std::complex<double>& value : signal) value = {draw(), kind.takesReal() ? 0 : draw()};
  for (size_t index = 0; kind.givesReal() && index < signal.size(); ++index) {
    const size_t mirror = mirrored(index, size);
    if (mirror == index) signal[index].imag(0);
    if (mirror < index) signal[index] = std::conj(signal[mirror]);
  }
  return signal;
}

/// As cuFFT stores it. Of a real signal's spectrum, that is the first half along the last axis.
template <class Real>
std::vector<Real> stored(const Signal& signal, const Size& size, bool isReal, bool isHalved) {
  const size_t last = size.extents.back();
  std::vector<Real> numbers;
  for (size_t index = 0; index < signal.size(); ++index) {
    if (isHalved && index % last > last / 2) continue;
    numbers.push_back(static_cast<Real>(signal[index].real()));
    if (!isReal) numbers.push_back(static_cast<Real>(signal[index].imag()));
  }
  return numbers;
}

struct Error {
  double norm = 0;
  /// The place of the number that is furthest off, or of a NaN.
  size_t worst = 0;
};

template <class Real>
Error errorOf(const std::vector<Real>& got, const std::vector<double>& right) {
  const auto missOf = [&](size_t index) { return std::abs(got[index] - right[index]); };
  double squares = 0;
  size_t worst = 0;
  for (size_t index = 0; index < got.size(); ++index) {
    squares += missOf(index) * missOf(index);
    if (std::isnan(missOf(index)) || missOf(index) > missOf(worst)) worst = index;
  }
  return {std::sqrt(squares), worst};
}

template <class Real>
void checkTransform(Case& test, const Kind& kind, const Size& size) {
  const int sign = test.params().is("direction", "forward") ? -1 : 1;
  const Signal signal = drawSignal(kind, size, test.random());
  const Signal spectrum = fourierTransform(signal, size.extents, sign);
  const auto input = stored<Real>(signal, size, kind.takesReal(), kind.givesReal());
  const auto right = stored<double>(spectrum, size, kind.givesReal(), kind.takesReal());
  const double norm =
      std::sqrt(std::transform_reduce(spectrum.begin(), spectrum.end(), 0.0, std::plus(),
                                      [](auto value) { return std::norm(value); }));
  const double bound =
      norm * fourierErrorBound(size.extents, std::numeric_limits<Real>::epsilon() / 2);
  const std::string what = fmt::format("CUFFT_{} of {}, in a batch of {}", kind.name,
                                       fmt::join(size.extents, " x "), size.batches);
  const auto describe = [&](Script& script) {
    script.add(fmt::format(
        "transform<{}>(CUFFT_{}, {}, {{{}}}, /*batches*/ {}, {},\n      {}, /*bound*/ {});",
        kind.isDouble() ? "double" : "float", kind.name,
        sign < 0 ? "CUFFT_FORWARD" : "CUFFT_INVERSE", fmt::join(size.extents, ", "), size.batches,
        script.data(Case::bytesOf(input), "input"), script.data(Case::bytesOf(right), "expected"),
        bound));
  };
  Capture(test).describeProgram("replay_transform.h", describe, "-lcufft");

  const VendorLibrary library(test, kCufft);
  int plan = 0;
  library.require("cufftCreate", &plan);
  const std::shared_ptr<void> destroyer(nullptr,
                                        [&](void*) { library.call("cufftDestroy", plan); });
  library.require("cufftSetAutoAllocation", plan, 0);
  size_t workBytes = 0;
  const int* const packed = nullptr;
  library.require("cufftMakePlanMany", plan, static_cast<int>(size.extents.size()),
                  size.extents.data(), packed, 1, 0, packed, 1, 0, kind.value, size.batches,
                  &workBytes);
  if (workBytes > 0)
    library.require("cufftSetWorkArea", plan, test.output<uint8_t>(workBytes).address());
  const CUdeviceptr in = test.input(input).address();
  const Buffer out = test.output<Real>(right.size());
  test.enqueue(what, [&] { library.require("cufftXtExec", plan, in, out.address(), sign); });

  const std::vector<Real> got = test.read(out);
  const auto [error, worst] = errorOf(got, right);
  if (!(error <= bound)) {
    return test.mismatch(
        fmt::format("{}, {}: the error's norm is {:.3g}, and may be {:.3g}. Number {} is furthest "
                    "off: {} instead of {}",
                    library.name(), what, error, bound, worst, got[worst], right[worst]));
  }
  test.measure("share_of_bound", std::round(1e5 * error / bound) / 1e5);
  test.compared();
}

void checkCase(Case& test) {
  const Kind& kind = kindOf(test.params());
  const Size& size = *std::ranges::find(kSizes, test.params().text("size"), &Size::name);
  if (kind.isDouble()) return checkTransform<double>(test, kind, size);
  checkTransform<float>(test, kind, size);
}

Matrix transforms() {
  return Matrix()
      .axis("kind", valuesOf(std::views::transform(kKinds, &Kind::name)))
      .axis("size", valuesOf(std::views::transform(kSizes, &Size::name)))
      .axis("direction", {"forward", "inverse"})
      .where([](const Params& params) {
        const Kind& kind = kindOf(params);
        return params.is("direction", "forward") ? !kind.givesReal() : !kind.takesReal();
      });
}

bool isUsual(const Params& params) {
  return !kindOf(params).isDouble() || params.is("size", "power_of_two") ||
         params.is("size", "odd");
}

}  // namespace

GB10_PROBE(library, Transform,
           {.about = "cuFFT's transforms of each kind of size are as near to the CPU's as rounding "
                     "allows.",
            .source = ownReference("https://doi.org/10.1145/1464291.1464352"),
            .feature = "cuFFT",
            .matrix = usualOrAll(transforms(), isUsual, settings),
            .whyNotOmittable = kLibrarysKernels,
            .run = checkCase})

}  // namespace gb10
