#include "tests/reference/sm120/chains/generators.h"

#include <algorithm>
#include <array>

namespace gb10::mma {
namespace {

/// The Mersenne Twister's seeding by an array of keys, which here is the one key 1.
struct KeyOfOne {
  using result_type = uint32_t;

  void generate(uint32_t* first, const uint32_t* /*last*/) const {
    constexpr uint32_t kWords = std::mt19937::state_size;
    std::array<uint32_t, kWords> state{19650218};
    uint32_t at = 1;
    const auto previous = [&] { return state[at - 1] ^ state[at - 1] >> 30; };
    const auto advance = [&] {
      if (++at < kWords) return;
      state.front() = state.back();
      at = 1;
    };
    for (; at < kWords; ++at) state[at] = 1812433253 * previous() + at;
    at = 1;
    for (uint32_t step = 0; step < kWords; ++step, advance())
      state[at] = (state[at] ^ previous() * 1664525) + 1;
    for (uint32_t step = 1; step < kWords; ++step, advance())
      state[at] = (state[at] ^ previous() * 1566083941) - at;
    state.front() = 1U << 31;
    std::ranges::copy(state, first);
  }
};

}  // namespace

PythonStream::PythonStream() {
  KeyOfOne key;
  engine_.seed(key);
}

}  // namespace gb10::mma
