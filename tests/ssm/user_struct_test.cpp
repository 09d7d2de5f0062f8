// A function with the struct's signature, on the convs of host_state_convs.cpp.

#include <set>

#include "fixtures/cubin/cubin.h"
#include "fixtures/cubin/image.h"
#include "tests/ssm/user_conv.h"

namespace gb10 {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// The large cases add time here, but no code.
constexpr const char* kSmallBf16Cases =
    "*Bf16*call*:*ConvLayouts*Bf16*-*channels????_*:*channels?????_*:*tokens???_*:*tokens????_*:"
    "*seqs????*:*Edges*edgeStart*:*Offsets*Token*:*Offsets*put*";

TEST_F(UserConv, ARightOneWithAStatePassesAndEverySabotageOfItIsCaught) {
  std::set<std::string> probes;
  for (const JsonReader& result : run("serves:struct", kSmallBf16Cases, 0, {"--sabotage"})) {
    EXPECT_EQ(result.textOr("verdict"), "pass") << result.textOr("id");
    probes.insert(result.textOr("probe"));
  }
  EXPECT_EQ(probes.size(), 11);
}

TEST_F(UserConv, OneMayZeroTheOutputOfPaddingOrDeclineAType) {
  for (const JsonReader& result : run("zeroes_padding:struct", "*ConvTypes*callPacked_*", 0)) {
    const bool isF16 = result.at("params").textOr("type") == "f16";
    EXPECT_EQ(result.textOr("verdict"), isF16 ? "unsupported" : "pass") << result.textOr("id");
  }
}

TEST_F(UserConv, EachMistakeWithAStateIsNamed) {
  const std::string update = "*ConvUpdate*Bf16*callSlots_width4_channels136_tokens1_*";
  const std::string packed = "*ConvPacked*Bf16*callPacked_width4_channels136_tokens20_seqs13";
  const std::string mistakes[][3] = {
      {"ignores_state", update, "outputs are wrong; the first, at sequence 0, token 0"},
      {"zeroes_short_state", update, "^[^;]* of the state's .* row 0, channel 0, is 0;"},
      {"saves_stale_row", "*ConvState.*Bf16*callApart*tokens1025_*", "sequence 0, of 1025 tokens"},
      {"ignores_flags", packed, "at sequence 2, token 0, channel 0, is -?nan"},
      {"ignores_slots", update, "outputs are wrong.*of the state's"},
      // Slot 0 is that of sequence 4.
      {"padding_is_slot_zero", update, "outputs are wrong; the first, at sequence 4"},
      {"writes_padding_output", update, "row 3 of the output is padding"},
      {"ignores_accepted", "*ConvDrafts*Bf16*callDrafts_width4*tokens4_*",
       "at sequence 0, token 0"},
      {"forgets_accepted_without_drafts", "*ConvSplits*Bf16*Integers_splitDrafts*width4*",
       "outputs are wrong"},
      {"leaks_across_sequences", "*ConvPacked*Bf16*siluOn_callPackedNoState*136_tokens20_seqs13",
       "at sequence 2, token 0"},
      {"clears_empty_slots", packed, "a skipped one of 0 tokens"},
      {"writes_initial_state", "*ConvState.*Bf16*callInitial*tokens37_*", "wrote to its inputs"},
      {"rounds_weights", "*ConvTypes*Bf16_weightsF32*callInSrc_width4*tokens21_*",
       "outputs are wrong"},
      {"ignores_inner_stride", "*ConvTime*Bf16*callInSrc_orderTime_width4_channels128_tokens9_*",
       "token 0, channel 1,"},
      {"wraps_slots", "*ConvStateOffsets*StateSeq*channels8_tokens1_*",
       "outputs are wrong.*of the state's"},
      {"reads_past_starts", "*ConvStateEdges*Bf16*edgeEnd_callPacked_*seqs5", "Segmentation fault"},
  };
  for (const auto& [symbol, filter, words] : mistakes) {
    SCOPED_TRACE(symbol);
    EXPECT_THAT(reasonOfOnly(symbol + ":struct", filter), ContainsRegex(words));
  }
}

TEST_F(UserConv, TheCasesOfTypesReachEveryKernelThatTakesAState) {
  sandbox_.cts({"run", "--filter", "*ConvTypes*Library*", "--report", "report.json"});
  std::set<std::string> reached;
  for (const JsonReader& result :
       JsonReader::open(sandbox_.path("report.json")).at("cases").items()) {
    reached.insert(result.at("records").textOr("path"));
  }
  const MappedFile library(buildFolder() / "lib/libgb10cts_ssm.so.1");
  const Bytes cubin = unpack(findImages(library.bytes()).images.at(0));
  std::set<std::string> held;
  for (const KernelInfo& kernel : readCubin(cubin).kernels) {
    const bool isBasic =
        kernel.name.starts_with("ssm_conv_tile_") || kernel.name.starts_with("ssm_conv_token_");
    if (!isBasic) held.insert(kernel.name);
  }
  EXPECT_EQ(reached, held);
}

TEST_F(UserConv, AnUnknownSignatureOrWorkloadIsBadInput) {
  for (const std::string command : {"run", "bench"}) {
    expectRefusal(cts(command, "serves:args", {}), "neither NAME nor NAME:struct");
  }
  expectRefusal(cts("bench", "right", {"--operation", "update"}), "NAME:struct");
  expectRefusal(sandbox_.cts({"bench", "--operation", "scan"}), "prefill, packed or update");
  expectRefusal(sandbox_.cts({"bench", "--layout", "rows"}), "time-to-channels");
  expectRefusal(sandbox_.cts({"bench", "--state", "ring"}), "src, none, channels or time");
  expectRefusal(sandbox_.cts({"bench", "--operation", "packed", "--state", "src"}),
                "does not go with");
}

TEST_F(UserConv, BenchChecksTheStateBeforeItTimes) {
  const ProcessResult result = cts(
      "bench", "zeroes_short_state:struct",
      {"--operation", "update", "--shape", "8x1x3", "--type", "bf16", "--type", "f16", "--json"});
  ASSERT_EQ(result.status.code, 1) << result.errors;
  const auto timings = JsonReader::parse(result.output, "output").at("results").items();
  EXPECT_EQ(timings.at(0).textOr("operation"), "update");
  // A token and three rows of state, each read and written.
  EXPECT_EQ(timings.at(0).at("bytes").integer(), 8 * 3 * 2 * (1 + 3) * 2);
  EXPECT_THAT(timings.at(0).at("kernels").items().at(2).textOr("reason"),
              HasSubstr("48 of the state's 72"));
  EXPECT_TRUE(timings.at(1).at("kernels").items().at(2).find("unsupported"));
}

TEST_F(UserConv, BenchEndsAtItsDeadlineWithWhatItHas) {
  const ProcessResult result =
      cts("bench", "hangs:struct", {"--shape", "8x3", "--timeout", "2", "--json"});
  ASSERT_EQ(result.status.code, 1) << result.errors;
  const auto timings = JsonReader::parse(result.output, "output").at("results").items();
  ASSERT_EQ(timings.size(), 1);
  const JsonReader user = timings[0].at("kernels").items().at(2);
  EXPECT_EQ(user.textOr("name"), "user");
  EXPECT_THAT(user.textOr("reason"), HasSubstr("did not finish within --timeout"));
}

}  // namespace
}  // namespace gb10
