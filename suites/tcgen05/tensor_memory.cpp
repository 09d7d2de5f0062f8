// Tensor memory and its MMA: built for the device, and built for sm_100a and then retargeted.
#include "fixtures/reference/tensor_memory.h"

#include <fmt/core.h>

#include "fixtures/cubin/cubin.h"
#include "fixtures/probe/probe.h"
#include "fixtures/reference/bulk_reduction.h"
#include "suites/common/ladder.h"
#include "suites/common/windows.h"

namespace gb10 {
namespace {

void checkAlloc(Case& test, const Kernel& kernel) {
  const uint32_t columns = test.params().count("columns");
  const uint32_t count = std::min(4U, kTensorMemoryColumns / columns);
  const Buffer addresses = test.output(count);
  test.launch(kernel, windowShape(test, kernel, 1), {addresses, columns, count});

  const std::string wrong = whyAllocationsAreWrong(test.read(addresses), columns);
  if (!wrong.empty()) return test.mismatch(wrong);
  test.compared();
}

void checkRoundTrip(Case& test, const Kernel& kernel) {
  constexpr unsigned kBlocks = 4;
  const uint32_t columns = test.params().count("columns");
  const std::vector<uint32_t> cells =
      test.random().bits(size_t{kBlocks} * kTensorMemoryLanes * columns);
  const Buffer out = test.output(cells.size());
  test.launch(kernel, windowShape(test, kernel, kBlocks), {test.input(cells), out, columns});

  test.expectEqual("cells", test.read(out), cells, [=](size_t index) {
    return fmt::format("block {}, lane {}, column {}", index / columns / kTensorMemoryLanes,
                       index / columns % kTensorMemoryLanes, index % columns);
  });
}

void checkProduct(Case& test, const Kernel& kernel) {
  const Params& params = test.params();
  const TileProduct product(elementTypeNamed(params.text("type")), params.count("n"),
                            params.count("k"), test.random());
  const bool accumulate = params.flag("accumulate");
  const std::vector<uint16_t> tiles = product.tiles();
  const Buffer d = test.output<float>(product.c.size());
  const Buffer completed = test.output(1);
  test.launch(
      kernel,
      {.block = kTensorMemoryLanes,
       .sharedBytes = kControlBytes + 2 * static_cast<unsigned>(tiles.size())},
      {test.input(tiles), test.input(product.c), d, completed, product.instructionDescriptor(),
       product.n, product.k / TileProduct::kStep, uint32_t{accumulate}});

  expectWaitsCompleted(test, completed);
  test.expectEqual("elements of D", test.read(d), product.result(accumulate), [&](size_t index) {
    return fmt::format("row {}, column {}", index / product.n, index % product.n);
  });
}

/// A kernel has a file of its own, so that the driver's verdict on its image is about it alone.
struct TensorMemoryKernel {
  std::string name;
  std::string section;
  std::vector<Opcode> opcodes;
  void (*check)(Case&, const Kernel&);

  Build build() const {
    return {
        .file = "tcgen05/tcgen05_" + name + ".cu", .needs = {"tcgen05.alloc"}, .opcodes = opcodes};
  }
};

TensorMemoryKernel alloc() {
  return {"alloc",
          "tcgen05-instructions-tcgen05-alloc-dealloc-relinquish-alloc-permit",
          {"UTCATOMSWS.FIND_AND_SET", "UTCATOMSWS.AND", "UVIRTCOUNT"},
          checkAlloc};
}

TensorMemoryKernel roundTrip() {
  return {"round_trip", "tcgen05-instructions-tcgen05-ld", {"STTM.x4", "LDTM.x2"}, checkRoundTrip};
}

TensorMemoryKernel mma() {
  return {"mma", "tcgen05-mma-instructions-mma", {"UTCHMMA", "UTCBAR"}, checkProduct};
}

ProbeSpec native(const TensorMemoryKernel& subject, std::string about, Matrix matrix) {
  return {.about = std::move(about),
          .source = isaSection(subject.section),
          .feature = "tcgen05",
          .matrix = std::move(matrix),
          .build = subject.build(),
          .omittable = true,
          .run = [subject](Case& test) {
            subject.check(test, test.kernel("k_tcgen05_" + subject.name));
          }};
}

void climbLadder(Case& test, const TensorMemoryKernel& subject, const Build& build) {
  if (build.isProvidedBy(test.target())) {
    test.unsupported("This device has tcgen05, so there is nothing to retarget.");
  }
  const Rung& rung = rungNamed(test.params().text("rung"));
  test.record("edit", rung.edit);
  ImageRef image = test.compile(build);
  if (rung.name == kUnpatchedRung) {
    test.expect("unpatched");
  } else {
    image = test.patch(image, stepsUpTo(rung.name, test.target()));
    test.expect(&rung == &kLadder[1] ? "first_rung" : "higher_rung");
  }
  const Kernel kernel = test.kernel(image, "k_tcgen05_" + subject.name);
  // Code that looks for its parameters elsewhere would store through whatever lies there, so not
  // even an exploratory run launches it.
  if (image->cubin->kernels.front().parameterBase == parameterBaseOf(test.target().sm)) {
    subject.check(test, kernel);
  }
}

ProbeSpec retargeted(const TensorMemoryKernel& subject, const Matrix& shape) {
  Build build = subject.build();
  build.target = Target::parse("sm_100a");
  build.name = idPart(subject.name) + "Sm100a";
  return {
      .about = fmt::format("The sm_100a build of k_tcgen05_{} stops where each rung of the gate "
                           "ladder is known to. A refusal says nothing about the silicon.",
                           subject.name),
      .source = ownReference("https://megacpp.pages.dev/blog/gb10-sm100a-cubin-patch-repro/"),
      .feature = "tcgen05 retargeted from sm_100a",
      .matrix = shape.axis("rung", rungNames()),
      .build = build,
      .whyNotOmittable = "Without the instruction, the driver would be judging another image.",
      .risky = true,
      .run = [subject, build](Case& test) { climbLadder(test, subject, build); }};
}

Matrix products() {
  return Matrix()
      .axis("type", {"f16", "bf16"})
      .axis("n", {16, 64, 256})
      .axis("k", {16, 64})
      .axis("accumulate", {false, true});
}

Matrix oneAllocation() { return Matrix().axis("block", {128}).axis("columns", {32}); }

}  // namespace

GB10_SUITE(tcgen05, {.title = "Data-centre tensor instructions", .place = 90})

GB10_PROBE(tcgen05, Tcgen05Alloc,
           {native(alloc(), "Allocations of tensor memory lie within it and do not overlap.",
                   Matrix().axis("block", {32, 128}).axis("columns", {32, 64, 128, 256, 512}))
                .running({"tcgen05*alloc"})})

GB10_PROBE(tcgen05, Tcgen05RoundTrip,
           {native(roundTrip(), "What tcgen05.st writes to each cell, tcgen05.ld reads back.",
                   Matrix().axis("block", {128, 256}).axis("columns", {32, 128, 512}))
                .running({"tcgen05.ld", "tcgen05.st"})})

GB10_PROBE(tcgen05, Tcgen05Mma,
           {native(mma(), "tcgen05.mma leaves the exact product in tensor memory.", products())
                .running({"tcgen05.mma"})})

GB10_PROBE(
    tcgen05, Tcgen05MmaByWgmma,
    {.about = "The control for tcgen05.mma: the same tiles, descriptors and check, on Hopper.",
     .source = isaSection("tcgen05-shared-memory-descriptor"),
     .matrix = products(),
     .build = Build{.file = "tcgen05/tcgen05_mma.cu",
                    .defines = {"WITH_WGMMA"},
                    .needs = {"wgmma.mma_async.f16"},
                    .opcodes = {"HGMMA"}},
     .omittable = true,
     .run = [](Case& test) { checkProduct(test, test.kernel("k_tcgen05_mma")); }})

GB10_PROBE(tcgen05, RetargetedAlloc, {retargeted(alloc(), oneAllocation())})

GB10_PROBE(tcgen05, RetargetedRoundTrip, {retargeted(roundTrip(), oneAllocation())})

GB10_PROBE(
    tcgen05, RetargetedMma,
    {retargeted(
        mma(),
        Matrix().axis("type", {"f16"}).axis("n", {64}).axis("k", {16}).axis("accumulate", {true}))})

}  // namespace gb10
