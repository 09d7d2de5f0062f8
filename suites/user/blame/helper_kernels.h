// The kernels of kernels/user/controls.cu. They are no part of a case's report.
#pragma once

#include <set>

#include "fixtures/driver/sm_group.h"
#include "fixtures/probe/case.h"

namespace gb10::blame {

/// Throws EnvironmentError if they do not compile.
ByteView helperImage(Target target);

/// Queues a kernel that leaves `word` all over the shared memory of every SM. What a kernel finds
/// there is what the one before it left.
void fillSharedMemory(Case& test, uint32_t word);

/// Their numbers, as %smid has them.
std::set<unsigned> smsOf(Case& test, const SmGroup& group);

}  // namespace gb10::blame
