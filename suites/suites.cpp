// The suites, in the order of a plan.

#include "fixtures/probe/probe.h"

namespace gb10::declared_probes {

class Kernels : public ProbeFixture {};
TEST_P(Kernels, Compile) { runCase(); }
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Kernels);

GB10_SUITE(launch)
GB10_SUITE(retarget)
GB10_SUITE(ssm_conv)
GB10_SUITE(device)
GB10_SUITE(toolchain)
GB10_SUITE(target)
GB10_SUITE(cluster)
GB10_SUITE(tma)
GB10_SUITE(tcgen05)
GB10_SUITE(warp)
GB10_SUITE(memory)
GB10_SUITE(graph)
GB10_SUITE(mma)
GB10_SUITE(convert)
GB10_SUITE(math)
GB10_SUITE(compiler)
GB10_SUITE(health)
GB10_SUITE(user)

}  // namespace gb10::declared_probes
