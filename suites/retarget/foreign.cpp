// Images built for another target: as they are, retargeted, and rung by rung up the gate ladder.

#include "fixtures/cubin/cubin.h"
#include "fixtures/cubin/cubin_file.h"
#include "fixtures/probe/probe.h"
#include "suites/common/ladder.h"
#include "suites/retarget/subjects.h"

namespace gb10 {
namespace {

const Citation kPublishedRetarget =
    ownReference("https://megacpp.pages.dev/blog/gb10-sm100a-cubin-patch-repro/");
constexpr char kNothingToOmit[] = "The image is under test, not one of its instructions.";

Build sourceBuild(const Params& params) { return subjectOf(params).build(params.text("from")); }

std::vector<Build> nativeBuild(const Params& params) { return {subjectOf(params).build()}; }

struct Images {
  ImageRef source;
  /// Null if the device's target cannot build the kernel.
  ImageRef native;
};

Images compileBoth(Case& test) {
  const Build native = subjectOf(test.params()).build();
  Images images{.source = test.compile(sourceBuild(test.params()))};
  if (native.isProvidedBy(test.target())) images.native = test.compile(native);
  recordLikenessToNative(test, images.source, images.native);
  return images;
}

PatchSteps retargetSteps(const Case& test) {
  return {.target = test.target(), .smByteOnly = test.params().is("patch", "smByte")};
}

bool readsParametersElsewhere(const Case& test, const Image& source) {
  return source.cubin->kernels.front().parameterBase != parameterBaseOf(test.target().sm);
}

void runUnpatched(Case& test, const ImageRef& source) {
  if (whyCubinIsRefused(source->cubin->target, test.target().sm)) test.expect("foreign_label");
  const Subject& subject = subjectOf(test.params());
  subject.launchAndCheck(test, test.kernel(source, subject.kernelName()));
}

/// The key of what a patched image is expected to do, from the first gate that it meets.
std::string expectationOf(const Case& test, const Images& images, const Image& patched,
                          const PatchSteps& steps) {
  const Image& source = *images.source;
  if (!images.native) {
    const std::string& rung = test.params().text("rung");
    if (rung == "smByte" || rung == "weakSymbols" || rung == "infoZeroed") return "tcgen05_" + rung;
  }
  if (!steps.defineSymbols.empty()) return "defined_symbols";
  if (!patchCubin(source.bytes, {.zeroInfoRecords = steps.zeroInfoRecords}).changes.empty()) {
    return "zeroed_records";
  }
  if (readsParametersElsewhere(test, source)) return parameterBaseRefusal();
  if (patched.foreign) return "not_launched";
  if (steps.marker) return "marker";
  const bool isPublished = test.params().is("kernel", "baseline") && steps.smByteOnly &&
                           test.params().is("from", "sm_100a");
  return isPublished ? "published_retarget" : "native_code";
}

void runPatched(Case& test, const Images& images, const PatchSteps& steps) {
  const Subject& subject = subjectOf(test.params());
  const ImageRef patched = test.patch(images.source, steps, images.native);
  // A patch that gives the native file itself is held to right output on any device.
  if (!images.native || patched->bytes != images.native->bytes) {
    test.expect(expectationOf(test, images, *patched, steps));
  }
  const Kernel kernel = test.kernel(patched, subject.kernelName());
  // Such code would store through whatever lies at its own base, even in an exploratory run.
  if (readsParametersElsewhere(test, *images.source)) return;
  (steps.marker ? checkPatchedMarker : subject.launchAndCheck)(test, kernel);
}

void checkForeignImage(Case& test) {
  const Images images = compileBoth(test);
  if (test.params().is("patch", "none")) return runUnpatched(test, images.source);
  runPatched(test, images, retargetSteps(test));
}

void checkMarker(Case& test) {
  PatchSteps steps = retargetSteps(test);
  steps.marker = kMarker;
  runPatched(test, compileBoth(test), steps);
}

void checkRung(Case& test) {
  const Rung& rung = rungNamed(test.params().text("rung"));
  test.record("edit", rung.edit);
  const Images images = compileBoth(test);
  if (rung.name == kUnpatchedRung) return runUnpatched(test, images.source);
  runPatched(test, images, stepsUpTo(rung.name, test.target()));
}

Bytes instructionsOf(const Image& image, const Subject& subject) {
  const ByteView text = CubinFile(image.bytes).section(".text." + subject.kernelName())->bytes;
  return {text.begin(), text.end()};
}

void checkPatchOnly(Case& test) {
  const Subject& subject = subjectOf(test.params());
  const Images images = compileBoth(test);
  const ImageRef patched = test.patch(images.source, retargetSteps(test), images.native);
  test.record("label", patched->cubin->target.name());
  test.record("file_identical_to_native", images.native && patched->bytes == images.native->bytes);
  if (patched->cubin->target.sm != test.target().sm) test.mismatch("the label is another SM's");
  Bytes instructions = instructionsOf(*patched, subject);
  test.offerToSabotage(std::span(instructions));
  test.expectEqual("instructions", instructions, instructionsOf(*images.source, subject));
}

Matrix foreignKernels() {
  return Matrix()
             .axis("kernel", {"baseline", "reduce", "table", "fp64", "mma"})
             .axis("from", {"sm_100a", "sm_120a"}) +
         Matrix()
             .axis("kernel", {"baseline"})
             .axis("from", {"sm_80", "sm_89", "sm_90a", "sm_121a"});
}

Matrix ladderKernels() {
  return Matrix().axis("kernel", {"tcgen05", "baseline"}).axis("from", {"sm_100a"}) +
         Matrix().axis("kernel", {"reduce"}).axis("from", {"sm_120a", kNative});
}

}  // namespace

GB10_PROBE(retarget, ForeignImage,
           {.about = "A cubin for another target is refused as it is, and stops at a known gate or "
                     "gives right output once retargeted.",
            .source = kPublishedRetarget,
            .matrix = foreignKernels().axis("patch", {"none", "smByte", "full"}),
            .build = sourceBuild,
            .moreBuilds = nativeBuild,
            .whyNotOmittable = kNothingToOmit,
            .risky = true,
            .run = checkForeignImage})

GB10_PROBE(retarget, Marker,
           {.about = "A constant changed inside .text shows in the output, so the patched bytes "
                     "are what ran.",
            .source = kPublishedRetarget,
            .matrix = Matrix()
                          .axis("kernel", {"marker"})
                          .axis("from", {kNative, "sm_100a", "sm_120a"})
                          .axis("patch", {"smByte", "full"})
                          .where([](const Params& params) {
                            return !params.is("from", kNative) || params.is("patch", "full");
                          }),
            .build = sourceBuild,
            .moreBuilds = nativeBuild,
            .whyNotOmittable = kNothingToOmit,
            .risky = true,
            .run = checkMarker})

GB10_PROBE(retarget, GateLadder,
           {.about = "With each further edit, the driver stops a cubin at the stage and with the "
                     "error that are on record. A refusal says nothing about the silicon.",
            .source = kPublishedRetarget,
            .matrix = ladderKernels().axis("rung", rungNames()) +
                      ladderKernels().axis("rung", rungNames(kSideLadder)),
            .build = sourceBuild,
            .moreBuilds = nativeBuild,
            .whyNotOmittable = kNothingToOmit,
            .risky = true,
            .run = checkRung})

GB10_PROBE(retarget, PatchOnly,
           {.about = "A retarget changes a cubin's label and none of its instructions.",
            .source = kPublishedRetarget,
            .matrix = (foreignKernels() +
                       Matrix().axis("kernel", {"marker", "tcgen05"}).axis("from", {"sm_100a"}))
                          .axis("patch", {"smByte", "full"}),
            .build = sourceBuild,
            .moreBuilds = nativeBuild,
            .whyNotOmittable = kNothingToOmit,
            .needsGpu = false,
            .run = checkPatchOnly})

}  // namespace gb10
