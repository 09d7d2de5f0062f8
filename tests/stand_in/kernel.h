#pragma once

#include <map>
#include <string>

#include "fixtures/golden/launch_rules.h"
#include "tests/stand_in/stand_in.h"

namespace gb10::stand_in {

const GoldenDevice& product();
const LaunchRules& rules();
/// By the actions uninitialised, bad_group and miscompiled.
bool goesWrong(const std::string& action, const CUfunc_st& function, CUstream stream);

}  // namespace gb10::stand_in

struct CUfunc_st {
  gb10::KernelInfo info;
  int64_t dynamicSharedLimit = 0;
  bool takesLargeClusters = false;
  /// The file that holds its cubin, if the script has "cubins=keep".
  std::string keptAs;
  CUmodule module = nullptr;
  bool isOptimised = true;

  unsigned largestCluster() const;
  /// How many blocks fit one multiprocessor.
  int residentBlocks(uint64_t threads, uint64_t dynamicSharedBytes) const;
};

struct CUmod_st {
  /// PTX is taken on trust: any kernel is found in it, and needs nothing.
  bool isPtx = false;
  std::map<std::string, CUfunc_st> functions;
};
