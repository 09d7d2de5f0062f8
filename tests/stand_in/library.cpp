// Context-independent libraries, as libgb10cts_ssm.so loads its fatbin. A library is a module here.

#include "fixtures/cubin/fatbin.h"
#include "fixtures/cubin/image_choice.h"
#include "tests/stand_in/kernel.h"

CUresult cuLibraryLoadData(CUlibrary* library, const void* fatbin, CUjit_option*, void**, unsigned,
                           CUlibraryOption*, void**, unsigned) {
  for (const gb10::GpuImage& image : gb10::findImages(gb10::fatbinAt(fatbin)).images) {
    if (image.kind != gb10::GpuImage::Kind::kCubin ||
        gb10::whyImageIsRefused(image, gb10::stand_in::product().sm))
      continue;
    CUmodule module = nullptr;
    const CUresult result = cuModuleLoadDataEx(&module, unpack(image).data(), 0, nullptr, nullptr);
    *library = reinterpret_cast<CUlibrary>(module);
    return result;
  }
  return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  *function = reinterpret_cast<CUfunction>(kernel);
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  CUfunction function = nullptr;
  const CUresult result = cuModuleGetFunction(&function, reinterpret_cast<CUmodule>(library), name);
  *kernel = reinterpret_cast<CUkernel>(function);
  return result;
}
