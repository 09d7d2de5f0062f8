// Reads fatbins, host files and archives, and what they hold, as `inspect --kernels --for` does.

#include "fixtures/cubin/device_fit.h"
#include "fixtures/cubin/image.h"
#include "support/bytes.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const gb10::FileContents contents = gb10::findImages({data, size});
    for (const gb10::GpuImage& image : contents.images) {
      // Copying the names lets the sanitizer check that they lie inside the file.
      const volatile size_t length =
          (std::string(image.archiveMember) + std::string(image.source)).find('\n');
      static_cast<void>(length);
      gb10::whyImageIsRefused(image, 121);
      for (const gb10::KernelInfo& kernel : gb10::readKernels(image)) {
        gb10::limitsPassed(kernel, 121, 0);
      }
    }
  } catch (const gb10::InputError&) {
    return 0;
  }
  return 0;
}
