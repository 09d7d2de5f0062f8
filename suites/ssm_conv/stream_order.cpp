// The tuned kernels may start before the stream's earlier kernel has ended, and must then wait.

#include "fixtures/probe/probe.h"
#include "suites/ssm_conv/serving_probe.h"

namespace gb10 {
namespace {

const Build kLateCopy{.file = "ssm_conv/ssm_conv_late.cu"};

Matrix streamOrders(const RunSettings& settings) {
  return sized(
             called(servingKernels(settings), {"apart"}, {"channels", "time", "time-to-channels"}),
             {4}, {136}, {1, 3, 24}, {2}) +
         sized(called(servingLibraries(settings), {"in src"}), {4}, {136}, {1, 24}, {2}) +
         // Enough for the update in vectors, which asks for its input before it waits.
         sized(called(servingLibraries(settings), {"apart"}), {4}, {1032}, {1}, {65});
}

void checkStreamOrder(Case& test) {
  const Kernel lateCopy = test.kernel(test.compile(kLateCopy), "ssm_conv_late_copy");
  const ConvOperation operation = convOperation(test.params());
  const ConvLayout layout = convLayout(test.params(), operation);
  // Loading the conv's kernel would take longer than the copy is late.
  ConvCase first(test, operation, layout);
  first.run(first.args());

  ConvCase conv(test, operation, layout);
  const auto halves = static_cast<uint32_t>(operation.inputs() * operation.elementBytes() / 2);
  const Buffer lateInput = test.output<uint16_t>(halves);
  ConvArgs args = conv.args();
  args.input = reinterpret_cast<const void*>(lateInput.address());
  conv.run(args, [&] {
    test.enqueue(lateCopy, {.block = 256}, {conv.args().input, lateInput, halves});
  });
  conv.check();
}

}  // namespace

GB10_BUILT_IN_SERVING_PROBE(
    ConvStreamOrder,
    {.about = "The built-in conv waits for a kernel before it that writes its input late.",
     .source = isaSynchronization("griddepcontrol"),
     .matrix = streamOrders(settings),
     .moreBuilds = std::vector{kLateCopy},
     .run = checkStreamOrder})

}  // namespace gb10
