// The kernels that more than one file of the suite uses.
#pragma once

#include "fixtures/probe/build.h"

namespace gb10 {

constexpr const char* kOrderingMayHoldByChance =
    "Accesses that nothing orders may still happen in order.";

inline Build litmusBuild() {
  return {.file = "memory/memory_litmus.cu",
          .needs = {"barrier.cluster"},
          .opcodes = {{"MEMBAR.ALL.CTA", "", "k_litmus_cta"},
                      {"MEMBAR.SC.CTA", "", "k_litmus_cta"},
                      {"MEMBAR.ALL.GPU", "", "k_litmus_cluster"},
                      {"MEMBAR.SC.GPU", "", "k_litmus_cluster"},
                      {"MEMBAR.ALL.GPU", "", "k_litmus_gpu"},
                      {"MEMBAR.SC.GPU", "", "k_litmus_gpu"},
                      {"MEMBAR.ALL.SYS", "", "k_litmus_sys"},
                      {"MEMBAR.SC.SYS", "", "k_litmus_sys"},
                      {"MEMBAR.ALL.SYS", "", "k_against_cpu"},
                      {"MEMBAR.SC.SYS", "", "k_against_cpu"},
                      {"MEMBAR.ALL.SYS", "", "k_answer_cpu"}}};
}

inline Build mappingBuild() {
  return {
      .file = "memory/memory_mapping.cu",
      .opcodes = {{"CCTL.IVALL", "", "k_through_alias"}, {"ADD.STRONG.SYS", "", "k_take_tickets"}}};
}

}  // namespace gb10
