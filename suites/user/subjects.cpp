#include "suites/user/subjects.h"

#include "fixtures/cubin/ptx.h"
#include "fixtures/golden/launch_rules.h"
#include "fixtures/toolchain/nvrtc.h"

namespace gb10::probe_file {
namespace {

ImageRef imageOf(Case& test, const Program& program) {
  if (program.kind == Program::Kind::kCuda) return test.compile(program.build);
  test.enter(Stage::kCompile);
  const Bytes& image = program.fileImage(test.target().sm);
  return test.adopt(image, program.source.filename().string(),
                    looksLikeCubin(image) ? "" : readPtx(asText(image)).target.ptxName());
}

/// What a patched image's machine code must equal to be launched. Null if there is no such thing.
ImageRef nativeImage(Case& test, const Program& program, const ImageRef& unpatched) {
  if (!whyCubinIsRefused(unpatched->cubin->target, test.target().sm)) return unpatched;
  if (program.kind != Program::Kind::kCuda) return nullptr;
  Build native = program.build;
  native.target.reset();
  return native.compile(test.target()).succeeded ? test.compile(native) : nullptr;
}

Subject subjectOf(Case& test, const Program& program, const std::optional<PatchSteps>& steps) {
  const ImageRef original = imageOf(test, program);
  const ImageRef image =
      steps ? test.patch(original, *steps, nativeImage(test, program, original)) : original;
  return {
      program, original, image, {program.kernel, program.findKernel(image->bytes), program.triton}};
}

}  // namespace

Subject subjectOf(Case& test, ProbeFile& file) {
  return subjectOf(test, file.program(test.point().params), file.patch(test.target()));
}

std::optional<Subject> referenceOf(Case& test, ProbeFile& file) {
  const Params& params = test.point().params;
  if (file.expectation(params).outcome != Outcome::kOk) return std::nullopt;
  const std::optional<Program> program = file.reference(params);
  if (!program) return std::nullopt;
  return subjectOf(test, *program, std::nullopt);
}

Invocation invocationOf(Case& test, ProbeFile& file, const Subject& subject,
                        const std::optional<Subject>& reference, unsigned mostSharedBytes) {
  return file.invocation(test.point(), mostSharedBytes, subject.facts,
                         reference ? std::optional(reference->facts) : std::nullopt);
}

unsigned mostSharedBytesOnRecord(const Case& test, const Subject& subject) {
  const uint64_t most = LaunchRules::of(test.target().sm).mostSharedBytes();
  return most - std::min(most, subject.info().staticSharedBytes);
}

}  // namespace gb10::probe_file
