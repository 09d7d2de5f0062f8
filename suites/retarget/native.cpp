// The controls: the device's own build, and edits to it that show each gate by itself.

#include "fixtures/probe/probe.h"
#include "suites/retarget/subjects.h"

namespace gb10 {
namespace {

const Citation kBinaryCompatibility =
    vendorDoc("https://docs.nvidia.com/cuda/blackwell-compatibility-guide/");

Build nativeBuild(const Params& params) { return subjectOf(params).build(); }

/// A target of another generation than the device's.
Target foreignTo(Target device) { return Target::nativeTo(device.generation() == 10 ? 121 : 100); }

void run(Case& test, const ImageRef& image, const ImageRef& native) {
  const Subject& subject = subjectOf(test.params());
  recordLikenessToNative(test, image, native);
  subject.launchAndCheck(test, test.kernel(image, subject.kernelName()));
}

ImageRef relabel(Case& test, const ImageRef& image, Target target, const ImageRef& native) {
  return test.patch(image, {.target = target, .smByteOnly = test.params().is("patch", "smByte")},
                    native);
}

void checkNative(Case& test) {
  const ImageRef native = test.compile(nativeBuild(test.params()));
  run(test, native, native);
}

void checkRelabelled(Case& test) {
  test.expect("foreign_label");
  const ImageRef native = test.compile(nativeBuild(test.params()));
  run(test, relabel(test, native, foreignTo(test.target()), native), native);
}

void checkRoundTrip(Case& test) {
  const ImageRef native = test.compile(nativeBuild(test.params()));
  const ImageRef away = relabel(test, native, foreignTo(test.target()), native);
  const ImageRef back = relabel(test, away, test.target(), native);
  // The native file itself must run on any device. Anything else is a patched image like others.
  if (back->bytes != native->bytes) test.expect("native_code");
  run(test, back, native);
}

void checkVirtualSm(Case& test) {
  test.expect("virtual_sm");
  const ImageRef native = test.compile(nativeBuild(test.params()));
  run(test, test.patch(native, {.virtualSm = foreignTo(test.target()).sm}, native), native);
}

/// Neither image is launched: the record and the code disagree about where the parameters are.
void checkParameterBase(Case& test) {
  const Subject& subject = subjectOf(test.params());
  const Target device = test.target();
  const ImageRef native = test.compile(subject.build());
  const ImageRef source = test.compile(subject.build(test.params().text("from")));
  recordLikenessToNative(test, source, native);
  const bool isOwn = test.params().is("base", "own");
  const unsigned base = *parameterBaseOf(isOwn                          ? device.sm
                                         : device.has(kBlackwellBasics) ? 90
                                                                        : 100);
  test.record("parameter_base", base);
  test.expect(isOwn ? "not_launched" : parameterBaseRefusal());
  const PatchSteps steps{
      .target = device, .smByteOnly = true, .parameterBase = static_cast<uint16_t>(base)};
  test.kernel(test.patch(source, steps), subject.kernelName());
}

ProbeSpec control(std::string about, Matrix matrix, void (*check)(Case&)) {
  return {.about = std::move(about),
          .source = kBinaryCompatibility,
          .matrix = std::move(matrix),
          .build = nativeBuild,
          .whyNotOmittable = "The image is under test, not one of its instructions.",
          .run = check};
}

Matrix relabellings() {
  return Matrix()
      .axis("kernel", {"baseline", "reduce", "table", "fp64", "mma"})
      .axis("patch", {"smByte", "full"});
}

ProbeSpec parameterBaseSpec() {
  const Matrix baseline = Matrix().axis("kernel", {"baseline"});
  ProbeSpec spec = control(
      "Function lookup goes by the recorded base of the parameter bank, whatever the code is.",
      baseline.axis("from", {kNative}).axis("base", {"other"}) +
          baseline.axis("from", {"sm_89", "sm_100a"}).axis("base", {"own"}),
      checkParameterBase);
  spec.moreBuilds = [](const Params& params) {
    return std::vector{subjectOf(params).build(params.text("from"))};
  };
  return spec;
}

}  // namespace

GB10_SUITE(retarget,
           {.title = "Code built for other GPUs", .place = 20, .traits = {Trait::kRetargetChart}})

GB10_PROBE(retarget, NativeImage,
           (control("Each kernel of this suite gives right output when built for the device.",
                    Matrix().axis("kernel",
                                  {"baseline", "marker", "reduce", "table", "fp64", "mma"}),
                    checkNative)))

GB10_PROBE(retarget, Relabelled,
           (control("The device's own code is refused when labelled as another generation's.",
                    relabellings(), checkRelabelled)))

GB10_PROBE(retarget, RoundTrip,
           (control("The relabelled code runs again once it is retargeted back.", relabellings(),
                    checkRoundTrip)))

GB10_PROBE(retarget, VirtualSm,
           (control("The driver does not go by the virtual SM number in the cubin's note.",
                    Matrix().axis("kernel", {"baseline"}), checkVirtualSm)))

GB10_PROBE(retarget, ParameterBase, (parameterBaseSpec()))

}  // namespace gb10
