// The kernels that more than one file of the suite uses.
#pragma once

#include "fixtures/probe/build.h"

namespace gb10 {

constexpr const char* kOrderingMayHoldByChance =
    "Accesses that nothing orders may still happen in order.";

inline Build litmusBuild() {
  return {.file = "memory_litmus.cu",
          .needs = {"barrier.cluster"},
          .opcodes = {{"MEMBAR.ALL.CTA", "", "k_message_passing_cta"},
                      {"MEMBAR.ALL.GPU", "", "k_message_passing_cluster"},
                      {"MEMBAR.ALL.GPU", "", "k_message_passing_gpu"},
                      {"MEMBAR.ALL.SYS", "", "k_message_passing_sys"},
                      {"MEMBAR.SC.CTA", "", "k_store_buffering_cta"},
                      {"MEMBAR.SC.GPU", "", "k_store_buffering_cluster"},
                      {"MEMBAR.SC.GPU", "", "k_store_buffering_gpu"},
                      {"MEMBAR.SC.SYS", "", "k_store_buffering_sys"},
                      {"MEMBAR.ALL.SYS", "", "k_answer_cpu"}}};
}

inline Build mappingBuild() {
  return {
      .file = "memory_mapping.cu",
      .opcodes = {{"CCTL.IVALL", "", "k_through_alias"}, {"ADD.STRONG.SYS", "", "k_take_tickets"}}};
}

}  // namespace gb10
