#include "tools/capture/recorder/address_space.h"

#include <algorithm>
#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10::recording {

AddressSpace::AddressSpace() {
  // Such as: 7fd0aa000000-7fd0ca600000 ---p 00000000 00:00 0
  for (const std::string& line : split(readFileIfAny("/proc/self/maps"), '\n')) {
    char* rest = nullptr;
    const CUdeviceptr begin = std::strtoull(line.c_str(), &rest, 16);
    const CUdeviceptr end = std::strtoull(rest + 1, &rest, 16);
    if (!line.ends_with("[vsyscall]")) ranges_.push_back({begin, end, rest[1] == 'r'});
  }
  if (ranges_.empty()) throw EnvironmentError("/proc/self/maps cannot be read");
  highest_ = ranges_.back().end;
}

const AddressSpace::Range* AddressSpace::search(CUdeviceptr word) const {
  const auto found = std::ranges::upper_bound(ranges_, word, {}, &Range::end);
  return found != ranges_.end() && found->begin <= word ? &*found : nullptr;
}

}  // namespace gb10::recording
