// The instructions that combine the registers of several threads.
#include "fixtures/probe/probe.h"
#include "fixtures/reference/lane_ops.h"
#include "suites/common/forms.h"
#include "suites/warp/lane_inputs.h"

namespace gb10 {
namespace {

constexpr unsigned kBlocks = 2 * kLanePatterns;

Build lanesBuild() {
  return {.file = "warp/warp_lanes.cu",
          .needs = {"elect.sync"},
          .opcodes = {"SHFL.UP", "SHFL.DOWN", "SHFL.BFLY", "SHFL.IDX", "VOTE.ALL", "VOTE.ANY",
                      "VOTE.EQ", "MATCH.ALL.U64", "MATCH.ANY.U64", "REDUX.SUM", "REDUX.MIN.S32",
                      "REDUX.MAX.S32", "REDUX.XOR", "ELECT", "MOVM.16.MT88", "BAR.RED.POPC",
                      "BAR.RED.AND", "BAR.RED.OR"}};
}

/// A block of 48 ends in half a warp, whose masks name lanes that do not exist.
Matrix groupings(const Matrix& forms) {
  return forms.axis("members", {"all", "halves", "alternate", "scattered"})
      .axis("block", {48, 256});
}

std::vector<LaneOperands> groupedThreads(Case& test) {
  const unsigned block = test.params().count("block");
  std::vector<LaneOperands> threads(size_t{kBlocks} * block);
  assignMembers(threads, block, test.params().text("members"), test.random());
  return threads;
}

std::vector<LaneResult> runLanes(Case& test, const Kernel& kernel,
                                 const std::vector<LaneOperands>& threads) {
  const Buffer out = test.output<LaneResult>(threads.size());
  test.launch(kernel, {.grid = kBlocks, .block = test.params().count("block")},
              {test.input(threads), out});
  return test.read(out);
}

void expectModel(Case& test, const Kernel& kernel, LaneModel model, const std::string& form,
                 const std::vector<LaneOperands>& threads) {
  const unsigned block = test.params().count("block");
  test.expectEqual("results", runLanes(test, kernel, threads),
                   modelGrid(model, form, threads, block), byThread(block));
}

/// For an instruction that reduces the values of a group of lanes.
auto checkGroups(const char* instruction, LaneModel model, LaneFill fill) {
  return [=](Case& test) {
    const std::string& form = test.params().text("form");
    const Kernel kernel = test.kernel(kernelOfForm(instruction, form));
    std::vector<LaneOperands> threads = groupedThreads(test);
    fill(threads, test.params().count("block"), 32, test.random());
    expectModel(test, kernel, model, form, threads);
  };
}

void checkShuffle(Case& test) {
  const std::string& form = test.params().text("form");
  const Kernel kernel = test.kernel(kernelOfForm("shfl", form));
  const unsigned width = test.params().count("width");
  std::vector<LaneOperands> threads = groupedThreads(test);
  for (LaneOperands& thread : threads) {
    thread.a = test.random().word();
    // Only the five low bits count, and they must lead to a member.
    do {
      thread.b = test.random().word();
    } while ((thread.members >> thread.b % 32 & 1) == 0);
    thread.c = (32 - width) << 8 | (form == "up" ? 0 : 31);
  }
  expectModel(test, kernel, shuffleResult, form, threads);
}

void checkElect(Case& test) {
  const Kernel kernel = test.kernel("k_elect");
  const std::vector<LaneOperands> threads = groupedThreads(test);
  expectNoBreach(test, whyElectionIsWrong(threads, runLanes(test, kernel, threads),
                                          test.params().count("block")));
}

void checkMovmatrix(Case& test) {
  const Kernel kernel = test.kernel("k_movmatrix");
  std::vector<LaneOperands> threads(size_t{kBlocks} * test.params().count("block"));
  for (LaneOperands& thread : threads) thread.a = test.random().word();
  expectModel(test, kernel, movmatrixResult, "", threads);
}

void checkBarrierReduction(Case& test) {
  const std::string& form = test.params().text("form");
  const Kernel kernel = test.kernel(kernelOfForm("barrier", form));
  const unsigned block = test.params().count("block");
  std::vector<LaneOperands> threads(size_t{kBlocks} * block);
  fillTruths(threads, block, block, test.random());
  test.expectEqual("results", runLanes(test, kernel, threads),
                   modelBarrierReduction(form, threads, block), byThread(block));
}

}  // namespace

GB10_SUITE(warp, {.title = "Threads that work together", .place = 100})

GB10_PROBE(warp, Shuffle,
           {.about = "shfl.sync gives each lane the value and predicate that its operands select.",
            .source = isaSection("data-movement-and-conversion-instructions-shfl-sync"),
            .feature = "warp shuffle, vote, match and elect",
            .opcode = "shfl",
            .matrix = Matrix()
                          .axis("form", {"up", "down", "bfly", "idx"})
                          .axis("width", {32, 16, 8, 2})
                          .optionalAxis("members", {"all", "halves", "alternate", "scattered"})
                          .axis("block", {32, 256})
                          .where([](const Params& params) {
                            return params.is("members", "all") ||
                                   (params.is("form", "idx") && params.is("width", 32));
                          }),
            .build = lanesBuild(),
            .omittable = true,
            .run = checkShuffle})

GB10_PROBE(warp, Vote,
           {.about = "vote.sync combines the predicates of the members alone.",
            .source = isaSynchronization("vote-sync"),
            .feature = "warp shuffle, vote, match and elect",
            .opcode = "vote",
            .matrix = groupings(Matrix().axis("form", {"all", "any", "uni", "ballot"})),
            .build = lanesBuild(),
            .omittable = true,
            .run = checkGroups("vote", voteResult, fillTruths)})

GB10_PROBE(warp, Match,
           {.about = "match.sync finds the members with equal values, down to one bit of 64.",
            .source = isaSynchronization("match-sync"),
            .feature = "warp shuffle, vote, match and elect",
            .opcode = "match",
            .matrix = groupings(Matrix().axis("form",
                                              {"any.b32", "any.b64", "all.b32", "all.b64"})),
            .build = lanesBuild(),
            .omittable = true,
            .run = checkGroups("match", matchResult, fillNearlyEqual)})

GB10_PROBE(warp, Elect,
           {.about = "elect.sync picks one member, tells all of them, and always picks the same.",
            .source = isaSynchronization("elect-sync"),
            .feature = "warp shuffle, vote, match and elect",
            .instructions = {"elect"},
            .matrix = Matrix()
                          .axis("members", {"all", "halves", "alternate", "scattered"})
                          .axis("block", {32, 256}),
            .build = lanesBuild(),
            .omittable = true,
            .run = checkElect})

GB10_PROBE(warp, Redux,
           {.about = "redux.sync reduces the members' integers.",
            .source = isaSynchronization("redux-sync"),
            .feature = "redux (integer)",
            .opcode = "redux",
            .matrix = groupings(Matrix().axis("form", {"add.u32", "add.s32", "min.u32", "min.s32",
                                                       "max.u32", "max.s32", "and.b32", "or.b32",
                                                       "xor.b32"})),
            .build = lanesBuild(),
            .omittable = true,
            .run = checkGroups("redux", reduxResult, fillNearlyEqual)})

GB10_PROBE(warp, ReduxF32,
           {.about = "redux.sync finds the least or greatest f32, and passes over NaN.",
            .source = isaSynchronization("redux-sync"),
            .feature = "redux (f32)",
            .opcode = "redux",
            .matrix = Matrix()
                          .axis("form", {"min.f32", "max.f32"})
                          .axis("members", {"all", "scattered"})
                          .axis("block", {256}),
            .build = Build{.file = "warp/warp_redux_f32.cu",
                           .needs = {"redux.sync.f32"},
                           .opcodes = {"CREDUX.MIN.F32", "CREDUX.MAX.F32"}},
            .omittable = true,
            .run = checkGroups("redux", reduxResult, fillFloats)})

GB10_PROBE(warp, Movmatrix,
           {.about = "movmatrix transposes an 8x8 matrix that a warp holds in registers.",
            .source = isaSection("warp-level-matrix-instructions-movmatrix"),
            .feature = "ldmatrix and stmatrix (b16)",
            .instructions = {"movmatrix"},
            .matrix = Matrix().axis("block", {32, 1024}),
            .build = lanesBuild(),
            .omittable = true,
            .run = checkMovmatrix})

GB10_PROBE(warp, BarrierReduction,
           {.about = "barrier.red counts or combines the predicates of a whole block.",
            .source = isaSynchronization("bar"),
            .feature = "named barriers",
            .instructions = {"barrier.red", "bar.red"},
            .matrix = Matrix().axis("form", {"popc", "and", "or"}).axis("block", {32, 96, 1024}),
            .build = lanesBuild(),
            .omittable = true,
            .run = checkBarrierReduction})

}  // namespace gb10
