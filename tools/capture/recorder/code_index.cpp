#include "tools/capture/recorder/code_index.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "fixtures/cubin/contents.h"
#include "fixtures/cubin/fatbin.h"
#include "fixtures/cubin/image_choice.h"
#include "fixtures/toolchain/kernel_caches.h"
#include "support/error.h"
#include "support/text.h"
#include "tools/capture/environment.h"

namespace gb10::recording {
namespace {

/// What nvcc's host code registers, as fatbinary_section.h declares it.
struct FatbinWrapper {
  std::array<char, 4> magic;
  int version;
  const void* fatbin;
};
constexpr std::string_view kWrapperMagic = "\xb1\x43\x62\x46";

thread_local std::weak_ptr<LoadedCubin> latestOfThisThread;

std::shared_ptr<const GivenImage> copyOf(ByteView bytes) {
  const auto image = std::make_shared<GivenImage>();
  image->copy.assign(bytes.begin(), bytes.end());
  image->bytes = image->copy;
  return image;
}

std::optional<FileContents> contentsOf(const std::shared_ptr<const GivenImage>& given) {
  try {
    if (given) return findAnyImages(given->bytes);
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::string ptxInTritonsCache(const Code& code) {
  // Inductor sets the first as it runs.
  const Path usual =
      Path(environmentVariable("TRITON_HOME").value_or(environmentVariable("HOME").value_or(""))) /
      ".triton/cache";
  for (const Path& file :
       cubinsInCache(environmentVariable("TRITON_CACHE_DIR").value_or(usual), code.kernel)) {
    if (std::ranges::equal(MappedFile(file).bytes(), code.cubin->bytes))
      return readFileIfAny(Path(file).replace_extension(".ptx"));
  }
  return {};
}

}  // namespace

const CubinInfo& LoadedCubin::info() {
  try {
    if (!info_) info_ = readCubin(bytes);
  } catch (const InputError&) {
    // Its kernels are then listed as not told apart, and no others suffer.
    info_.emplace();
  }
  return *info_;
}

void CodeIndex::addCubin(uint32_t id, ByteView image) {
  const auto cubin = std::make_shared<LoadedCubin>(image);
  latestOfThisThread = cubin;
  const std::scoped_lock lock(mutex_);
  cubins_[id] = cubin;
}

void CodeIndex::removeCubin(uint32_t id) {
  const std::scoped_lock lock(mutex_);
  cubins_.erase(id);
}

void CodeIndex::expectModule() { latestOfThisThread.reset(); }

void CodeIndex::add(const void* handle, std::shared_ptr<const GivenImage> image) {
  const std::scoped_lock lock(mutex_);
  images_[handle] = std::move(image);
  if (const auto cubin = latestOfThisThread.lock())
    cubin->module = static_cast<CUmodule>(const_cast<void*>(handle));
}

void CodeIndex::addImage(const void* handle, const void* image) {
  const auto* const text = static_cast<const char*>(image);
  if (std::strncmp(text, kWrapperMagic.data(), kWrapperMagic.size()) == 0) {
    // A library of PyTorch's has hundreds of mebibytes of these, and they stay where they are.
    const ByteView fatbin = fatbinAt(static_cast<const FatbinWrapper*>(image)->fatbin);
    return add(handle, std::make_shared<GivenImage>(GivenImage{fatbin}));
  }
  ByteView bytes = cubinAt(image);
  if (bytes.empty()) bytes = fatbinAt(image);
  add(handle, copyOf(bytes.empty() ? asBytes(text) : bytes));
}

void CodeIndex::addFile(const void* handle, const char* path) {
  add(handle, copyOf(asBytes(readFileIfAny(path))));
}

void CodeIndex::addModuleOf(CUlibrary library, CUmodule module) {
  const std::scoped_lock lock(mutex_);
  images_[module] = images_[library];
}

Code CodeIndex::identify(CUfunction launched) {
  Code code{.function = launched};
  if (GB10_CUDA_TRY(cuFuncGetModule, &code.module, launched) != CUDA_SUCCESS) {
    auto* const kernel = reinterpret_cast<CUkernel>(launched);
    CUlibrary library = nullptr;
    GB10_CUDA(cuKernelGetFunction, &code.function, kernel);
    GB10_CUDA(cuFuncGetModule, &code.module, code.function);
    GB10_CUDA(cuKernelGetLibrary, &library, kernel);
    addModuleOf(library, code.module);
  }
  const char* name = nullptr;
  GB10_CUDA(cuFuncGetName, &name, code.function);
  code.kernel = name;

  const std::scoped_lock lock(mutex_);
  code.given = images_[code.module];
  std::vector<std::shared_ptr<LoadedCubin>> named;
  for (const auto& [id, cubin] : cubins_) {
    if (cubin->info().findKernel(code.kernel) != nullptr) named.push_back(cubin);
  }
  const auto keepIfAny = [&](auto test) {
    if (named.size() > 1 && std::ranges::any_of(named, test))
      std::erase_if(named, std::not_fn(test));
  };
  keepIfAny([&](const auto& cubin) { return cubin->module == code.module; });
  if (const auto contents = named.size() > 1 ? contentsOf(code.given) : std::nullopt)
    keepIfAny([&](const auto& cubin) { return findCubin(*contents, cubin->bytes) != nullptr; });
  if (named.empty() || std::ranges::any_of(named, [&](const auto& cubin) {
        return cubin->bytes != named.front()->bytes;
      }))
    return code;
  code.cubin = named.front();
  code.blob = Blob::of(code.cubin->bytes);
  return code;
}

std::string findPtx(const Code& code, int deviceSm, const Path& nvrtcFolder) {
  const ByteView cubin = code.cubin->bytes;
  if (std::string embedded = embeddedPtxOf(cubin); !embedded.empty()) return embedded;
  const std::optional<FileContents> contents = contentsOf(code.given);
  if (!contents || contents->images.empty()) return {};
  if (contents->format == "cubin") {
    const std::string_view given = asText(code.given->bytes);
    const std::string kept =
        readFileIfAny(nvrtcFolder / ptxFileOf(given.data(), given.size()).data());
    return kept.empty() ? ptxInTritonsCache(code) : kept;
  }
  if (const GpuImage* const own = findCubin(*contents, cubin)) return ptxBeside(*contents, *own);
  // The driver has compiled it.
  const GpuImage& chosen = *preferredImages(*contents, deviceSm).begin()->second;
  return chosen.kind == GpuImage::Kind::kPtx ? std::string(asText(unpack(chosen))) : "";
}

}  // namespace gb10::recording
