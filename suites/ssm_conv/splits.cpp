// The conv over a sequence's life: many calls, each from the state that the last one left.

#include <algorithm>

#include "fixtures/probe/probe.h"
#include "suites/ssm_conv/serving_probe.h"

namespace gb10 {
namespace {

constexpr unsigned kMostDrafts = 4;

/// What one call has of a sequence: its next tokens, and then drafts that will be rejected.
struct Turn {
  unsigned kept = 0;
  unsigned rejected = 0;
};

/// Feeds the sequences of a prefill to the conv in parts, and puts the outputs together.
class Server {
 public:
  Server(Case& test, const ConvProblem& whole, unsigned stateRows)
      : test_(test),
        whole_(whole),
        rowBytes_(size_t{whole.shape.channels} * whole.elementBytes()),
        stateRows_(stateRows),
        done_(whole.shape.seqs),
        accepted_(whole.shape.seqs, 1),
        output_(whole.input.size()),
        state_(whole.shape.seqs * rowBytes_ * stateRows) {}

  unsigned left(size_t seq) const { return whole_.shape.tokens - done_[seq]; }
  bool isDone() const { return std::ranges::min(done_) == whole_.shape.tokens; }

  /// `kind` says which arrays the call has.
  void call(const std::vector<Turn>& turns, const ConvBatch& kind) {
    const ConvProblem part = partOf(turns, kind);
    const ConvCase::Results results =
        ConvCase(test_, part, convLayout(test_.params(), part)).runAndCheck();
    size_t row = 0;
    for (size_t seq = 0; seq < turns.size(); ++seq) {
      const Turn& turn = turns[seq];
      std::copy_n(results.output.data() + row * rowBytes_, turn.kept * rowBytes_,
                  output_.data() + nextOffset(seq));
      row += turn.kept + turn.rejected;
      done_[seq] += turn.kept;
      if (turn.kept > 0) accepted_[seq] = kind.speculates ? static_cast<int32_t>(turn.kept) : 1;
    }
    state_ = results.finalState;
  }

  const Bytes& output() const { return output_; }

  /// The rows of each slot that the next call would start from.
  Bytes histories() const {
    Bytes rows;
    for (size_t seq = 0; seq < done_.size(); ++seq) {
      const uint8_t* const first =
          state_.data() + (seq * stateRows_ + accepted_[seq] - 1) * rowBytes_;
      rows.insert(rows.end(), first, first + (whole_.shape.width - 1) * rowBytes_);
    }
    return rows;
  }

 private:
  size_t nextOffset(size_t seq) const {
    return (seq * whole_.shape.tokens + done_[seq]) * rowBytes_;
  }

  ConvProblem partOf(const std::vector<Turn>& turns, ConvBatch batch) const {
    ConvProblem part = whole_;
    part.input.clear();
    part.state = state_;
    batch.slotCount = turns.size();
    batch.stateRows = stateRows_;
    for (size_t seq = 0; seq < turns.size(); ++seq) {
      const Turn& turn = turns[seq];
      batch.sequences.push_back(
          {turn.kept + turn.rejected, static_cast<int32_t>(seq), true, accepted_[seq]});
      const uint8_t* const next = whole_.input.data() + nextOffset(seq);
      part.input.insert(part.input.end(), next, next + turn.kept * rowBytes_);
      // Any other tokens will do as wrong guesses.
      part.input.insert(part.input.end(), whole_.input.data(),
                        whole_.input.data() + turn.rejected * rowBytes_);
    }
    part.shape.tokens = part.input.size() / rowBytes_ / (batch.isPacked ? 1 : turns.size());
    part.batch = std::move(batch);
    return part;
  }

  Case& test_;
  const ConvProblem& whole_;
  const size_t rowBytes_;
  const unsigned stateRows_;
  std::vector<unsigned> done_;
  std::vector<int32_t> accepted_;
  Bytes output_;
  Bytes state_;
};

/// Every sequence alike, in parts on both sides of the width and of a tile.
void serveBatches(Server& server, unsigned seqs) {
  for (const unsigned tokens : {1, 2, 17, 1, 1, 3, 16, 5}) {
    server.call(std::vector(seqs, Turn{tokens}), {});
  }
  server.call(std::vector(seqs, Turn{server.left(0)}), {});
}

/// Each sequence at its own pace. Some sit a call out, and one is never without a token.
void servePacked(Server& server, unsigned seqs, bool speculates, Random& random) {
  for (unsigned round = 0; !server.isDone(); ++round) {
    // After the prefill, every third call has no drafts, as when a proposer finds none.
    const bool hasDrafts = speculates && round > 0;
    const int64_t most = hasDrafts ? (round % 3 == 0 ? 1 : kMostDrafts) : (round % 2 == 0 ? 40 : 3);
    std::vector<Turn> turns(seqs);
    bool hasTokens = false;
    for (unsigned seq = 0; seq < seqs; ++seq) {
      Turn& turn = turns[seq];
      turn.kept = std::min<unsigned>(random.integer(hasTokens ? 0 : 1, most), server.left(seq));
      if (hasDrafts && turn.kept > 0) turn.rejected = random.integer(0, most - turn.kept);
      hasTokens = hasTokens || turn.kept > 0;
    }
    server.call(turns, {.isPacked = true, .speculates = hasDrafts});
  }
}

void checkSplit(Case& test) {
  const Params& params = test.params();
  const ConvProblem whole = convProblem(test, convOperation(params));
  const ConvShape& shape = whole.shape;
  const ConvCase::Results atOnce = ConvCase(test, whole, convLayout(params, whole)).runAndCheck();

  const bool speculates = params.is("split", "drafts");
  Server server(test, whole, speculates ? shape.width - 2 + kMostDrafts : shape.width - 1);
  if (params.is("split", "batches")) {
    serveBatches(server, shape.seqs);
  } else {
    servePacked(server, shape.seqs, speculates, test.random());
  }
  test.expectEqual("the state against one prefill's", server.histories(), atOnce.finalState,
                   whole.elementBytes());

  // Another conv may sum in another order when it decodes; on integers that cannot show.
  if (params.is("kernel", "user")) {
    test.record("same_bits", server.output() == atOnce.output);
    return;
  }
  test.expectEqual("the parts against one prefill", server.output(), atOnce.output,
                   whole.elementBytes(), [&](size_t index) { return describePlace(shape, index); });
}

Matrix splits(const RunSettings& settings) {
  const Matrix kernels = roundedAndExact(settings, convKernels(settings, {"f32", "bf16"}))
                             .where([](const Params& params) {
                               return params.is("kernel", "library") || params.is("kernel", "user");
                             });
  const Matrix batches = kernels.axis("split", {"batches"});
  const Matrix packed = called(kernels.axis("split", {"packed", "drafts"}), {"final"});
  return sized(called(batches, {"final"}, {"channels", "time", "time-to-channels"}), {4}, {40},
               {64}, {3}) +
         sized(called(batches, {"final"}), {2, 3, 9}, {40}, {64}, {3}) +
         sized(called(batches.where([](const Params& params) { return params.flag("silu"); }),
                      {"final"}),
               {4}, {8200}, {47}, {8}) +
         sized(packed, {3, 4, 9}, {40}, {24}, {5});
}

}  // namespace

GB10_SERVING_PROBE(ConvSplits,
                   {.about = "Any split of a sequence into prefills, steps and drafts gives one "
                             "prefill's output and state.",
                    .source = ownReference("https://github.com/vllm-project/vllm/issues/39273"),
                    .matrix = splits(settings),
                    .run = checkSplit})

}  // namespace gb10
