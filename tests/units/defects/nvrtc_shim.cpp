// A libnvrtc.so.13 that is linked to the real one, and so has all its functions but these two. It
// pipes each program's PTX through the command in PLANT_DEFECTS, which prints a cubin in the place
// of NVRTC's, or nothing.

#include <cstdio>
#include <cstdlib>
#include <string>

#include <dlfcn.h>
#include <nvrtc.h>

namespace {

/// From the call for its size to the call for its bytes.
thread_local std::string cubin;

template <class Function>
Function* real(Function*, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string plantedCubinOf(nvrtcProgram program) {
  size_t size = 0;
  nvrtcGetPTXSize(program, &size);
  std::string ptx(size, '\0');
  nvrtcGetPTX(program, ptx.data());
  std::FILE* const input = std::tmpfile();
  std::fputs(ptx.c_str(), input);
  std::fflush(input);
  const std::string command = "eval \"$PLANT_DEFECTS\" </dev/fd/" + std::to_string(fileno(input));
  std::FILE* const output = popen(command.c_str(), "re");
  std::string bytes;
  for (int byte = 0; (byte = std::fgetc(output)) != EOF;) bytes += static_cast<char>(byte);
  // A build that silently lacked its defect would spoil the check.
  if (pclose(output) != 0) std::abort();
  std::fclose(input);
  return bytes;
}

}  // namespace

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  cubin = plantedCubinOf(program);
  *size = cubin.size();
  return cubin.empty() ? real(nvrtcGetCUBINSize, __func__)(program, size) : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* bytes) {
  if (cubin.empty()) return real(nvrtcGetCUBIN, __func__)(program, bytes);
  cubin.copy(bytes, cubin.size());
  return NVRTC_SUCCESS;
}
