#include "suites/user/run_case.h"

#include <algorithm>

#include <fmt/core.h>

#include "fixtures/cubin/ptx.h"
#include "fixtures/toolchain/nvrtc.h"
#include "fixtures/toolchain/ptxas.h"
#include "support/redaction.h"

namespace gb10::probe_file {
namespace {

using Check = UserArgument::Check;
/// One for each argument; those of scalars are null.
using Buffers = std::vector<Buffer<uint8_t>>;

ImageRef imageOf(Case& test, const Program& program) {
  if (program.kind == Program::Kind::kCuda) return test.compile(program.build);
  test.enter(Stage::kCompile);
  const Bytes image = program.fileImage();
  return test.adopt(
      image, program.source.filename().string(),
      program.kind == Program::Kind::kPtx ? readPtx(asText(image)).target.ptxName() : "");
}

/// What a patched image's machine code must equal to be launched. Null if there is no such thing.
ImageRef nativeImage(Case& test, const Program& program, const ImageRef& unpatched) {
  if (!whyCubinIsRefused(unpatched->cubin->target, test.target().sm)) return unpatched;
  if (program.kind != Program::Kind::kCuda) return nullptr;
  Build native = program.build;
  native.target.reset();
  return native.compile(test.target()).succeeded ? test.compile(native) : nullptr;
}

ImageRef patchedImageOf(Case& test, const ProbeFile& file, const Program& program) {
  const ImageRef image = imageOf(test, program);
  const std::optional<PatchSteps> steps = file.patch(test.target());
  return steps ? test.patch(image, *steps, nativeImage(test, program, image)) : image;
}

Buffers launchWith(Case& test, const Kernel& kernel, const LaunchShape& shape,
                   const std::vector<UserArgument>& arguments) {
  Buffers buffers;
  std::vector<Argument> values;
  for (const UserArgument& argument : arguments) {
    // The device's memory comes first, so that a case over the budget takes none of the host's.
    buffers.push_back(argument.isBuffer()
                          ? test.output<uint8_t>(argument.count * argument.type.bytes())
                          : Buffer<uint8_t>());
    if (argument.fill) buffers.back().memory->write(argument.bytesOf(argument.fill));
    values.push_back(argument.isBuffer() ? Argument(buffers.back()) : Argument(argument.value));
  }
  test.launch(kernel, shape, values);
  return buffers;
}

bool isUntouched(const UserArgument& argument, ByteView bytes) {
  if (argument.fill) return std::ranges::equal(bytes, argument.bytesOf(argument.fill));
  return !findOverwritten(bytes);
}

void compare(Case& test, const std::vector<UserArgument>& arguments, const Buffers& buffers,
             const Buffers& references) {
  bool showsNothing = !references.empty();
  for (size_t index = 0; index < arguments.size(); ++index) {
    const UserArgument& argument = arguments[index];
    if (!argument.isBuffer() || argument.check == Check::kAnything) continue;
    Bytes actual = test.peek(buffers[index]);
    // The last byte of the middle element stands for it, whatever the type.
    test.offerToSabotage(
        std::span(&actual[(argument.count / 2 + 1) * argument.type.bytes() - 1], 1));
    const bool fromReference = argument.check == Check::kReference;
    const Bytes expected =
        fromReference ? test.peek(references[index]) : argument.bytesOf(argument.expected);
    if (argument.check == Check::kValues || (fromReference && !isUntouched(argument, expected)))
      showsNothing = false;

    const std::string mismatch =
        argument.type.describeMismatch(actual, expected, argument.tolerance);
    if (mismatch.empty()) continue;
    test.mismatch(fmt::format("{}{}: {}", redacted(argument.name),
                              argument.check == Check::kUnchanged
                                  ? ", which has no \"expect\" and so must not change"
                                  : "",
                              mismatch));
  }
  if (showsNothing)
    test.mismatch("the reference kernel changed none of the buffers that are compared with it");
  test.compared();
}

}  // namespace

void prepareImage(Case& test, ProbeFile& file) {
  const Program program = file.program(test.params());
  const Expectation atTheEnd = file.expectation(test.params());
  const Stage last = file.patch(test.target()) ? Stage::kPatch : Stage::kCompile;
  test.expect(atTheEnd.stage <= last
                  ? atTheEnd
                  : Expectation{.stage = last, .basis = atTheEnd.basis, .source = atTheEnd.source});
  const ImageRef image = patchedImageOf(test, file, program);

  if (program.kind != Program::Kind::kPtx || atTheEnd.stage <= Stage::kFunction) return;
  const std::string ptx(asText(image->bytes));
  const Assembly assembly = Ptxas(runSettings().ptxas).assemble(ptx, readPtx(ptx).target);
  if (assembly.status != Assembly::Status::kAccepted) test.refused(assembly.message);
}

void runUserCase(Case& test, ProbeFile& file) {
  const Matrix::Point point =
      *std::ranges::find(file.matrix().points(), test.params(), &Matrix::Point::params);
  const Expectation expectation = file.expectation(point.params);
  test.expect(expectation);

  const Program program = file.program(point.params);
  const ImageRef image = patchedImageOf(test, file, program);
  const Kernel kernel = test.kernel(image, program.findKernel(image->bytes).name);
  const unsigned staticBytes = kernel.function->attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  const Invocation invocation =
      file.invocation(point, test.device().maxSharedBytes() - staticBytes);
  if (point.params.find("smem") != nullptr) test.resolve("smem", invocation.shape.sharedBytes);
  const Buffers buffers = launchWith(test, kernel, invocation.shape, invocation.arguments);
  if (expectation.outcome != Outcome::kOk) return;

  Buffers references;
  if (const std::optional<Program> other = file.reference(point.params)) {
    test.record("reference", other->kernel);
    const ImageRef otherImage = imageOf(test, *other);
    references =
        launchWith(test, test.kernel(otherImage, other->findKernel(otherImage->bytes).name),
                   invocation.referenceShape, invocation.arguments);
  }
  compare(test, invocation.arguments, buffers, references);
}

}  // namespace gb10::probe_file
