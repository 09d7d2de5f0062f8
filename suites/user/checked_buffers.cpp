#include "suites/user/checked_buffers.h"

#include <algorithm>

#include <fmt/core.h>

#include "fixtures/probe_file/mismatch.h"
#include "suites/user/blame/rounding.h"
#include "support/redaction.h"
#include "support/text.h"

namespace gb10::probe_file {
namespace {

using Check = UserBuffer::Check;

bool isUntouched(const UserBuffer& buffer, ByteView bytes) {
  if (buffer.fill) return std::ranges::equal(bytes, buffer.bytesOf(buffer.fill));
  return !findOverwritten(bytes);
}

}  // namespace

std::vector<Argument> CheckedBuffers::prepare(const Function& /*kernel*/) {
  buffers_.reset();
  return buffers_.argumentsOf(invocation_.call);
}

blame::Answer CheckedBuffers::collect() {
  blame::Answer answer;
  std::vector<std::string> errors;
  bool showsNothing = references_.has_value();
  for (size_t index = 0; index < invocation_.buffers.size(); ++index) {
    const UserBuffer& buffer = invocation_.buffers[index];
    if (buffer.check == Check::kAnything) continue;
    Bytes& actual = answer.pieces[index] = buffers_.read(index);
    std::string mismatch;
    if (buffer.check == Check::kFinite) {
      // Most numbers stay finite with one bit flipped, so sabotage makes the first a NaN.
      uint8_t planted = 0;
      test_.offerToSabotage(std::span(&planted, 1));
      if (planted != 0) std::fill_n(actual.begin(), buffer.type.bytes(), 0xFF);
      mismatch = describeNonFinite(buffer.type, actual);
      showsNothing = false;
    } else {
      // The last byte of the middle element stands for it, whatever the type.
      test_.offerToSabotage(
          std::span(&actual[(buffer.count / 2 + 1) * buffer.type.bytes() - 1], 1));
      const bool fromReference = buffer.check == Check::kReference;
      const Bytes expected =
          fromReference ? references_->read(index) : buffer.bytesOf(buffer.expected);
      if (buffer.check == Check::kValues || (fromReference && !isUntouched(buffer, expected)))
        showsNothing = false;
      mismatch = describeMismatch(buffer.type, actual, expected, buffer.tolerance, buffer.fill);
    }
    if (mismatch.empty()) {
      if (buffer.check == Check::kUnchanged) actual = {};
      continue;
    }
    errors.push_back(fmt::format(
        "{}{}: {}", redacted(buffer.name),
        buffer.check == Check::kUnchanged ? ", which has no \"expect\" and so must not change" : "",
        mismatch));
  }
  if (showsNothing)
    errors.emplace_back(
        "the reference kernel changed none of the buffers that are compared with it");
  if (const std::string damage = buffers_.damage(); !damage.empty()) {
    errors.push_back(damage);
    answer.pieces[invocation_.buffers.size()].assign(damage.begin(), damage.end());
  }
  errors_ = join(errors, ".\n");
  answer.isRight = errors.empty();
  return answer;
}

bool CheckedBuffers::differByRounding(const blame::Answer& first,
                                      const blame::Answer& second) const {
  return std::ranges::equal(first.pieces, second.pieces, [&](const auto& one, const auto& other) {
    const bool isOfFloats =
        one.first < invocation_.buffers.size() && !invocation_.buffers[one.first].type.isInteger();
    return one == other || (isOfFloats && blame::couldBeRounding(one.second, other.second));
  });
}

}  // namespace gb10::probe_file
