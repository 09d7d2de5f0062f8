// Loads into shared::cluster, to one block or by multicast. On sm_12x they call a driver routine.
#include "fixtures/probe/probe.h"
#include "suites/tma/copies.h"

namespace gb10 {
namespace {

constexpr char kUnicast[] = "TMA to shared::cluster";
constexpr char kMulticast[] = "TMA multicast";

Build unicastKernels() {
  return {.file = "tma/tma_to_cluster.cu", .opcodes = {"UBLKCP.S.G", "UTMALDG.5D"}};
}

unsigned maskNamed(const std::string& name, unsigned sender, unsigned size) {
  const unsigned all = (1U << size) - 1;
  if (name == "self") return 1U << sender;
  if (name == "next") return 1U << (sender + 1) % size;
  if (name == "others") return all & ~(1U << sender);
  return name == "even" ? all & 0x5555 : all;
}

// With the axis `to`, every block loads for one. With `mask`, one block of a cluster loads for
// several, and it is another in each cluster. With neither, every block loads a slice for all.
void address(const Params& params, std::vector<BlockCopy>& copies) {
  const unsigned size = params.count("cluster");
  for (unsigned block = 0; block < copies.size(); ++block) {
    BlockCopy& copy = copies[block];
    const unsigned rank = block % size;
    if (params.find("to")) {
      copy.receivers = maskNamed(params.text("to"), rank, size);
    } else if (params.find("mask")) {
      copy.receivers = maskNamed(params.text("mask"), rank, size);
      if (rank != block / size) copy.bytes = 0;
    } else {
      copy.receivers = maskNamed("all", rank, size);
      copy.offset -= rank * ((copy.bytes + 1023) / 1024 * 1024);
    }
  }
}

LaunchShape shapeOf(Case& test, const Kernel& kernel) {
  const bool large = test.params().is("smem", "max");
  return windowShape(test, kernel, large ? 2 : test.params().count("cluster"));
}

auto checkingBulk(const char* name) {
  return [name](Case& test) {
    const Kernel kernel = test.kernel(name);
    const LaunchShape shape = shapeOf(test, kernel);
    BulkRanges ranges(test, shape);
    address(test.params(), ranges.copies);
    Loads(test, kernel, shape, ranges.memory.buffer, ranges.copies).check(modelOf(ranges));
  };
}

auto checkingTensor(const char* name) {
  return [name](Case& test) {
    const Kernel kernel = test.kernel(name);
    const LaunchShape shape = shapeOf(test, kernel);
    MappedTensor tensor(test, layoutOf(test.params()));
    std::vector<BlockCopy> copies = tensor.copies(shape);
    address(test.params(), copies);
    Loads(test, kernel, shape, tensor.map, copies).check(modelOf(tensor));
  };
}

Matrix destinations(const Matrix& first = {}) {
  return first.axis("cluster", {1}).axis("to", {"self"}) +
         first.axis("cluster", {2, 8}).axis("to", {"self", "next"});
}

Matrix layouts() {
  return Matrix().axis("rank", range(1, 5)).axis("swizzle", {"none"}) +
         Matrix().axis("rank", {2}).axis("swizzle", {"32B", "64B", "128B"});
}

Matrix masks() {
  const Matrix usual = Matrix().axis("block", {128});
  return usual.axis("cluster", {1}).axis("smem", {16384}).axis("mask", {"all"}) +
         usual.axis("cluster", {2, 3, 4, 8})
             .axis("smem", {16384})
             .axis("mask", {"all", "self", "next", "others", "even"}) +
         Matrix()
             .axis("block", {1, 1024})
             .axis("cluster", {2, 8})
             .axis("smem", {"max"})
             .axis("mask", {"all"});
}

}  // namespace

GB10_PROBE(
    tma, BulkToCluster,
    {.about = "A bulk load into shared::cluster reaches the block's own memory or another's.",
     .source = bulkCopySection(),
     .feature = kUnicast,
     .instructions = {"cp.async.bulk.shared::cluster"},
     .matrix = destinations().axis("bytes", {16, "all"}).axis("smem", {16384}) +
               Matrix()
                   .axis("cluster", {2})
                   .axis("to", {"next"})
                   .axis("bytes", {"all"})
                   .axis("smem", {"max"}),
     .build = unicastKernels(),
     .omittable = true,
     .run = checkingBulk("k_bulk_to_cluster")})

GB10_PROBE(
    tma, TensorToCluster,
    {.about = "A tensor load into shared::cluster reaches the block's own memory or another's.",
     .source = tensorCopySection(),
     .feature = kUnicast,
     .instructions = {"cp.async.bulk.tensor*shared::cluster"},
     .matrix = layouts().axis("cluster", {2}).axis("to", {"self", "next"}) +
               destinations(Matrix().axis("rank", {2}).axis("swizzle", {"none"})),
     .build = unicastKernels(),
     .omittable = true,
     .run = checkingTensor("k_tensor_to_cluster")})

GB10_PROBE(tma, BulkMulticast,
           {.about = "One bulk load reaches the blocks of its mask, and no others.",
            .source = bulkCopySection(),
            .feature = kMulticast,
            .instructions = {"cp.async.bulk.shared::cluster*multicast"},
            .matrix = masks().axis("bytes", {"all"}),
            .build = multicastKernels(),
            .omittable = true,
            .run = checkingBulk("k_bulk_multicast")})

GB10_PROBE(tma, TensorMulticast,
           {.about = "One tensor load reaches the blocks of its mask, and no others.",
            .source = tensorCopySection(),
            .feature = kMulticast,
            .instructions = {"cp.async.bulk.tensor*multicast"},
            .matrix = masks(),
            .build = multicastKernels(),
            .omittable = true,
            .run = checkingTensor("k_tma_multicast")})

GB10_PROBE(tma, MulticastLayouts,
           {.about = "Multicast keeps the layout and the fill of each rank and swizzle.",
            .source = tensorCopySection(),
            .feature = kMulticast,
            .instructions = {"cp.async.bulk.tensor*multicast"},
            .matrix = layouts().axis("cluster", {4}).axis("mask", {"all"}),
            .build = multicastKernels(),
            .omittable = true,
            .run = checkingTensor("k_tma_multicast")})

GB10_PROBE(tma, MulticastSlices,
           {.about = "Every block loads one slice for all, as the blocks of a GEMM share a tile.",
            .source = tensorCopySection(),
            .feature = kMulticast,
            .instructions = {"cp.async.bulk.tensor*multicast"},
            .matrix = Matrix().axis("swizzle", {"none", "64B"}).axis("cluster", {2, 4, 8}),
            .build = multicastKernels(),
            .omittable = true,
            .run = checkingTensor("k_tma_multicast")})

}  // namespace gb10
