#include "suites/common/twins.h"

#include <algorithm>

#include "reports/provocation.h"
#include "support/text.h"

namespace gb10 {

void measureTwins(Case& test, const std::vector<Twin>& twins) {
  std::vector<std::string> unprovoked;
  for (const Twin& twin : twins) {
    test.measure("wrong_without_" + twin.lacks, twin.sightings);
    if (!twin.isProvoked()) unprovoked.push_back(twin.lacks);
  }
  if (!unprovoked.empty()) test.measure(kNotProvoked, join(unprovoked, ", "));
}

uint64_t wrongRounds(const std::vector<uint32_t>& actual, const std::vector<uint32_t>& expected,
                     size_t each) {
  uint64_t wrong = 0;
  for (size_t start = 0; start < expected.size(); start += each) {
    wrong += !std::ranges::equal(std::span(actual).subspan(start, each),
                                 std::span(expected).subspan(start, each));
  }
  return wrong;
}

}  // namespace gb10
