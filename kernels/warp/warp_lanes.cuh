// The frame of the instructions that combine the registers of several threads.
#pragma once

#include "common.cuh"

// The host's LaneOperands and LaneResult.
struct Operands {
  uint32_t a;
  uint32_t b;
  uint32_t c;
  uint32_t members;
};

struct Result {
  uint32_t value;
  uint32_t predicate;
};

// The instruction reads `a`, `b`, `c`, `members`, `truth` (a is not 0) and `wide` (b and a as one
// word). It writes `d`, `p` or both; what it does not write is 0.
#define LANE_KERNEL(name, instruction)                                            \
  KERNEL name(const Operands* operands, Result* results) {                        \
    const Operands in = operands[threadInGrid()];                                 \
    Result out{in.a, 0};                                                          \
    if (!kOmit) {                                                                 \
      asm volatile(                                                               \
          "{ .reg .b32 a, b, c, d, members; .reg .b64 wide; .reg .pred p, truth;" \
          "mov.b32 a, %2; mov.b32 b, %3; mov.b32 c, %4; mov.b32 members, %5;"     \
          "setp.ne.b32 truth, a, 0; mov.b64 wide, {a, b};"                        \
          "mov.b32 d, 0; setp.ne.b32 p, d, 0;" instruction                        \
          "; mov.b32 %0, d; selp.b32 %1, 1, 0, p; }"                              \
          : "=r"(out.value), "=r"(out.predicate)                                  \
          : "r"(in.a), "r"(in.b), "r"(in.c), "r"(in.members));                    \
    }                                                                             \
    results[threadInGrid()] = out;                                                \
  }
