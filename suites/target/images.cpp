#include <map>

#include <fmt/core.h>

#include "fixtures/driver/jit.h"
#include "fixtures/probe/probe.h"
#include "fixtures/toolchain/forms.h"
#include "support/text.h"
#include "support/text_file.h"

namespace gb10 {
namespace {

constexpr unsigned kThreads = 64;
/// Every device that the suite runs on can compile PTX for it.
constexpr Target kOldestTarget{75};

struct DriverRelease {
  int apiVersion;
  PtxVersion newestPtx;
};

// From the release history in the PTX ISA.
constexpr DriverRelease kReleases[] = {{11000, {7, 0}}, {12000, {8, 0}}, {12080, {8, 7}},
                                       {12090, {8, 8}}, {13000, {9, 0}}, {13010, {9, 1}},
                                       {13020, {9, 2}}};

PtxVersion promisedVersion(const Device& device) {
  PtxVersion promised;
  for (const DriverRelease& release : kReleases) {
    if (release.apiVersion <= device.apiVersion()) promised = release.newestPtx;
  }
  return promised;
}

Matrix targetMatrix() {
  std::vector<Value> names{"sm_75", "sm_80", "sm_89"};
  for (const Target target : matrixTargets()) names.emplace_back(target.name());
  return Matrix().axis("target", names);
}

Matrix versionMatrix() {
  std::vector<Value> names;
  for (const DriverRelease& release : kReleases) names.emplace_back(release.newestPtx.name());
  return Matrix().axis("version", names);
}

Target targetOf(const Params& params) { return Target::parse(params.text("target")); }

Build cubinBuild(const Params& params) {
  return {.file = "target/target.cu",
          .name = "Cubin" + idPart(params.text("target")),
          .target = targetOf(params)};
}

Build macroBuild(const Params& params) {
  return {.file = "target/target.cu",
          .name = "Ptx" + idPart(params.text("target")),
          .target = targetOf(params),
          .ptx = true};
}

void checkRamp(Case& test, Buffer<uint32_t> out, uint32_t step) {
  std::vector<uint32_t> expected;
  for (unsigned thread = 0; thread < kThreads; ++thread)
    expected.push_back(test.salt() + step * thread);
  test.expectEqual("words", test.read(out), expected);
}

void checkCubin(Case& test) {
  const Target target = targetOf(test.params());
  const auto whyRefused = whyCubinIsRefused(target, test.device().sm());
  test.expect(whyRefused ? "foreign_cubin" : "loadable_image");
  if (whyRefused) test.record("why_refused", *whyRefused);
  const Kernel kernel = test.kernel("k_target");
  // Being accepted is the failure already, and foreign machine code is not launched.
  if (whyRefused) return;
  const Buffer out = test.output(kThreads);
  test.launch(kernel, {.block = kThreads}, {test.salt(), out});
  checkRamp(test, out, target.sm * 10);
}

std::string ptxModule(PtxVersion version, Target target) {
  static const std::string body = readTextFile(dataFolder() / "kernels/target/target.ptx");
  return ptxHeader(version, target) + body;
}

void requireJit(Case& test) {
  if (environmentFlag("CUDA_DISABLE_PTX_JIT") || environmentFlag("CUDA_DISABLE_JIT")) {
    test.unsupported("The driver's compiler is off.",
                     "Unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT.");
  }
}

Kernel loadPtx(Case& test, PtxVersion version, Target target) {
  requireJit(test);
  const ImageRef image =
      test.adopt(asBytes(ptxModule(version, target)), "target.ptx", target.ptxName());
  return test.kernel(image, "k_target");
}

void runPtx(Case& test, const Kernel& kernel) {
  const uint32_t step = test.random().word();
  const Buffer out = test.output(kThreads);
  test.launch(kernel, {.block = kThreads}, {test.salt(), step, out});
  checkRamp(test, out, step);
}

void checkPtx(Case& test) {
  const Target target = targetOf(test.params());
  const PtxVersion version = PtxVersion::introducing(target).value();
  if (version > promisedVersion(test.device())) {
    test.unsupported(fmt::format("the driver is older than PTX {}, which introduced {}",
                                 version.name(), target.name()));
  }
  const auto whyRefused = whyPtxIsRefused(target, test.device().sm());
  test.expect(whyRefused ? "foreign_ptx" : "loadable_image");
  if (whyRefused) test.record("why_refused", *whyRefused);
  const Kernel kernel = loadPtx(test, version, target);
  if (!whyRefused) runPtx(test, kernel);
}

void checkVersion(Case& test) {
  const PtxVersion version = PtxVersion::parse(test.params().text("version"));
  test.expect(version <= promisedVersion(test.device()) ? "known_ptx_version"
                                                        : "newer_ptx_version");
  runPtx(test, loadPtx(test, version, kOldestTarget));
}

bool jitTakes(PtxVersion version) { return jitCompiles(ptxModule(version, kOldestTarget)); }

PtxVersion nvrtcPtxVersion(Case& test) {
  const std::string_view text =
      asText(test.compile(macroBuild({{"target", kOldestTarget.name()}}))->bytes);
  constexpr std::string_view kDirective = "\n.version ";
  const std::string_view rest = text.substr(text.find(kDirective) + kDirective.size());
  return PtxVersion::parse(rest.substr(0, rest.find('\n')));
}

void checkNewestVersion(Case& test) {
  requireJit(test);
  const PtxVersion toolkit = nvrtcPtxVersion(test);
  test.expect("known_ptx_version");
  test.enter(Stage::kLoad);
  // A major version's last minor one is not known ahead, so both successors are tried.
  PtxVersion newest = promisedVersion(test.device());
  for (const int lastMajor = newest.major + 3; newest.major < lastMajor;) {
    if (const PtxVersion next{newest.major, newest.minor + 1}; next.minor <= 9 && jitTakes(next)) {
      newest = next;
    } else if (jitTakes({newest.major + 1, 0})) {
      newest = {newest.major + 1, 0};
    } else {
      break;
    }
  }
  const Kernel kernel = loadPtx(test, newest, kOldestTarget);
  test.record("newest_ptx_version", newest.name());
  test.record("toolkit_ptx_version", toolkit.name());
  test.record("takes_toolkit_ptx", toolkit <= newest);
  runPtx(test, kernel);
}

/// The macros that target.cu found defined.
std::map<std::string, int> macrosIn(std::string_view ptx) {
  std::map<std::string, int> macros;
  for (const std::string& line : split(ptx, '\n')) {
    const std::vector<std::string> words = split(trimmed(line), ' ');
    if (words.size() == 4 && words[1] == "macro" && words[2] != words[3]) {
      macros[words[2]] = static_cast<int>(parseNumber(words[2], words[3], 0, INT32_MAX));
    }
  }
  return macros;
}

void checkMacros(Case& test) {
  const Target target = targetOf(test.params());
  std::map<std::string, int> macros =
      macrosIn(asText(test.compile(macroBuild(test.params()))->bytes));
  for (const auto& [name, value] : macros) test.record(name, value);

  const std::vector<std::string> names{"__CUDA_ARCH__", "__CUDA_ARCH_FAMILY_SPECIFIC__",
                                       "__CUDA_ARCH_SPECIFIC__"};
  std::vector<int> found;
  for (const std::string& name : names) found.push_back(macros[name]);
  const int number = target.sm * 10;
  const std::vector<int> expected{number, target.suffix != Target::Suffix::kNone ? number : 0,
                                  target.suffix == Target::Suffix::kArchitecture ? number : 0};
  test.offerToSabotage(std::span(found));
  test.expectEqual("macros", found, expected, [&](size_t index) { return names[index]; });
}

const Citation kGuide = vendorDoc(
    "https://docs.nvidia.com/cuda/cuda-programming-guide/05-appendices/compute-capabilities.html");
const Citation kReleaseNotes = isaSection("release-notes");

}  // namespace

GB10_SUITE(target, {.title = "Which builds load here", .place = 60})

GB10_PROBE(target, Cubin,
           {.about = "The driver runs a cubin of this device's generation whose suffix allows it, "
                     "and refuses any other.",
            .source = kGuide,
            .matrix = targetMatrix(),
            .build = cubinBuild,
            .omittable = true,
            .run = checkCubin})

GB10_PROBE(target, Ptx,
           {.about = "The driver compiles and runs PTX whose target this device provides, and "
                     "refuses any other.",
            .source = kGuide,
            .matrix = targetMatrix(),
            .whyNotOmittable = "It tests the driver's compiler, and no one instruction.",
            .run = checkPtx})

GB10_PROBE(target, JitVersion,
           {.about = "The driver compiles and runs PTX up to the version of its own CUDA release.",
            .source = kReleaseNotes,
            .matrix = versionMatrix(),
            .whyNotOmittable = "It tests the driver's compiler, and no one instruction.",
            .run = checkVersion})

GB10_PROBE(target, JitCeiling,
           {.about = "PTX of the newest version that the driver takes runs, and that version is "
                     "recorded beside the toolkit's.",
            .source = kReleaseNotes,
            .moreBuilds = std::vector{macroBuild({{"target", kOldestTarget.name()}})},
            .whyNotOmittable = "It tests the driver's compiler, and no one instruction.",
            .run = checkNewestVersion})

GB10_PROBE(target, Macros,
           {.about = "A target defines __CUDA_ARCH__, and the family and architecture macros that "
                     "its suffix calls for.",
            .source = kGuide,
            .matrix = targetMatrix(),
            .build = macroBuild,
            .needsGpu = false,
            .run = checkMacros})

}  // namespace gb10
