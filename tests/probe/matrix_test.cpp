#include "fixtures/probe/matrix.h"

#include <gmock/gmock.h>

namespace gb10 {
namespace {

TEST(Matrices, NameCasesByAxesAndLeaveDefaultsOut) {
  const Matrix matrix = Matrix()
                            .axis("block", {32, Dim3(8, 4)})
                            .optionalAxis("opt_in", {true, false})
                            .where([](const Params& params) {
                              return params.flag("opt_in") || params.is("block", 32);
                            }) +
                        Matrix().axis("smem", {"maxPlus1", -1}) + Matrix();
  std::vector<std::string> names;
  for (const Matrix::Point& point : matrix.points()) names.push_back(point.name());
  EXPECT_THAT(names, testing::ElementsAre("block32", "block32_optInOff", "block8x4", "smemMaxPlus1",
                                          "smemM1", "default"));
}

}  // namespace
}  // namespace gb10
