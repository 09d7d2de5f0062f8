// Virtual memory management: pages far apart, two addresses of one page, and remapping.
#include <algorithm>

#include "fixtures/driver/virtual_memory.h"
#include "fixtures/probe/probe.h"
#include "suites/memory/builds.h"

namespace gb10 {
namespace {

constexpr uint32_t kWords = 4096;
const LaunchShape kShape{.grid = kWords / 256, .block = 256};

/// Maps the page at `original` at the vacant address `alias` too.
class Alias {
 public:
  Alias(const Device& device, CUdeviceptr original, CUdeviceptr alias)
      : address_(alias), bytes_(SparseMemory::pageBytes(device)) {
    CUmemGenericAllocationHandle memory = 0;
    GB10_CUDA(cuMemRetainAllocationHandle, &memory, reinterpret_cast<void*>(original));
    const CUresult mapped = GB10_CUDA_ENTRY(cuMemMap)(address_, bytes_, 0, memory, 0);
    GB10_CUDA_TRY(cuMemRelease, memory);
    requireSuccess("cuMemMap", mapped);
    const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, device.handle()},
                                 CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    const CUresult opened = GB10_CUDA_ENTRY(cuMemSetAccess)(address_, bytes_, &access, 1);
    if (opened != CUDA_SUCCESS) GB10_CUDA_TRY(cuMemUnmap, address_, bytes_);
    requireSuccess("cuMemSetAccess", opened);
  }
  Alias(const Alias&) = delete;
  Alias& operator=(const Alias&) = delete;
  ~Alias() { GB10_CUDA_TRY(cuMemUnmap, address_, bytes_); }

 private:
  CUdeviceptr address_;
  size_t bytes_;
};

/// Two pages of memory, with vacant addresses between them.
class TwoPages {
 public:
  explicit TwoPages(Case& test)
      : pageBytes_(admit(test)),
        distance_(test.params().is("apart", "near") ? 2 * pageBytes_ : int64_t{1} << 32),
        memory_(test.device(), {{0, 1}, {distance_, distance_ + 1}}) {}

  CUdeviceptr first() const { return memory_.address(); }
  CUdeviceptr second() const { return memory_.address(distance_); }
  /// Directly after the first page.
  CUdeviceptr vacant() const { return memory_.address(pageBytes_); }

 private:
  static int64_t admit(Case& test) {
    if (!SparseMemory::isSupported(test.device())) {
      test.unsupported("The device does not offer virtual memory management.");
    }
    test.enter(Stage::kConfigure);
    const int64_t pageBytes = SparseMemory::pageBytes(test.device());
    test.record("page_bytes", pageBytes);
    test.reserve(2 * pageBytes);
    return pageBytes;
  }

  int64_t pageBytes_;
  int64_t distance_;
  SparseMemory memory_;
};

/// Has a kernel write new words there, and gives them.
std::vector<uint32_t> writeWords(Case& test, const Kernel& complement, CUdeviceptr address) {
  std::vector<uint32_t> words = test.random().bits(kWords);
  test.launch(complement, kShape, {test.input(words), kWords, address});
  std::ranges::transform(words, words.begin(), std::bit_not());
  return words;
}

void expectWordsAt(Case& test, std::string_view what, CUdeviceptr address,
                   std::span<const uint32_t> expected) {
  std::vector<uint32_t> actual(expected.size());
  GB10_CUDA(cuMemcpyDtoH, actual.data(), address, expected.size_bytes());
  test.offerToSabotage(std::span(actual));
  test.expectEqual<uint32_t>(what, actual, {expected.begin(), expected.end()});
}

void checkSpan(Case& test) {
  const Kernel complement = test.kernel("k_complement");
  const TwoPages pages(test);
  const Alias joined(test.device(), pages.second(), pages.vacant());
  // The seam falls inside one warp's access.
  constexpr uint32_t kBefore = kWords / 2 + 5;
  const CUdeviceptr start = pages.vacant() - kBefore * sizeof(uint32_t);
  const std::vector<uint32_t> words = writeWords(test, complement, start);
  expectWordsAt(test, "the end of the first page", start, std::span(words).first(kBefore));
  expectWordsAt(test, "the start of the second page", pages.second(),
                std::span(words).subspan(kBefore));
}

void checkRemap(Case& test) {
  const Kernel complement = test.kernel("k_complement");
  const TwoPages pages(test);
  const auto writeThroughAlias = [&](CUdeviceptr page) {
    test.enter(Stage::kConfigure);
    const Alias alias(test.device(), page, pages.vacant());
    return writeWords(test, complement, pages.vacant());
  };
  const std::vector<uint32_t> first = writeThroughAlias(pages.first());
  const std::vector<uint32_t> second = writeThroughAlias(pages.second());
  expectWordsAt(test, "the first page", pages.first(), first);
  expectWordsAt(test, "the second page", pages.second(), second);
}

void checkAlias(Case& test) {
  const Kernel kernel = test.kernel("k_through_alias");
  const TwoPages pages(test);
  const Alias alias(test.device(), pages.second(), pages.vacant());
  std::vector<uint32_t> words = test.random().bits(kWords);
  const Buffer out = test.output(kWords);
  test.launch(kernel, kShape, {test.input(words), pages.vacant(), pages.second(), out});
  for (uint32_t& word : words) word ^= kPoison;
  test.expectEqual("words", test.read(out), words);
}

ProbeSpec mappingProbe(std::string about, void (*check)(Case&)) {
  return {.about = std::move(about),
          .source = vendorDoc("https://docs.nvidia.com/cuda/cuda-driver-api/group__CUDA__VA.html"),
          .feature = "virtual memory management",
          .matrix = Matrix().axis("apart", {"near", "4GiB"}),
          .build = mappingBuild(),
          .omittable = true,
          .run = check};
}

}  // namespace

GB10_PROBE(memory, VirtualSpan,
           {mappingProbe(
               "One access crosses the seam between two allocations that are mapped side by side.",
               checkSpan)})

GB10_PROBE(
    memory, VirtualRemap,
    {mappingProbe(
        "An address that is mapped anew leads to the new page, and the old one is left alone.",
        checkRemap)})

GB10_PROBE(memory, VirtualAlias,
           {mappingProbe("After fence.proxy.alias, a store to a page shows at its other address.",
                         checkAlias)
                .running({"fence.proxy.alias"})})

}  // namespace gb10
