#pragma once

#include "fixtures/conv/conv_library.h"
#include "fixtures/probe/case.h"
#include "suites/ssm_conv/device_batch.h"

namespace gb10 {

/// The user's function takes only f32, and has no bias and no state.
bool testsF32Signature(const RunSettings& settings);
/// The user's, or else the product's.
const ConvLibrary& convLibrary(const RunSettings& settings);

/// The operation of a case, from its axes `type`, `weights`, `call`, `width`, `channels`, `tokens`,
/// `seqs`, `bias` and `silu`. A probe may leave out all but `type`, `channels` and `tokens`.
ConvOperation convOperation(const Params& params);
/// Without padding, and with time contiguous where the axes `order` and `state` say so.
ConvLayout convLayout(const Params& params, const ConvOperation& operation);
/// With the inputs that the axis `values` names.
ConvProblem convProblem(Case& test, const ConvOperation& operation);

/// One conv on the device, done by what the axis `kernel` names.
class ConvCase {
 public:
  struct Results {
    Bytes output;
    /// Empty if the conv saves none.
    Bytes finalState;
  };

  ConvCase(Case& test, ConvProblem problem, const ConvLayout& layout,
           Placement placement = Placement::kGuardBands);
  ConvCase(Case& test, const ConvOperation& operation, const ConvLayout& layout,
           Placement placement = Placement::kGuardBands)
      : ConvCase(test, convProblem(test, operation), layout, placement) {}

  /// Of the whole conv.
  const ConvArgs& args() const { return args_; }
  /// Does the conv or a part of it, and waits. `enqueueEarlier` puts work just before it.
  void run(
      const ConvArgs& args, const std::function<void()>& enqueueEarlier = [] {});
  /// Checks the output, the final state, their padding and the inputs.
  Results check();

  Results runAndCheck() {
    run(args_);
    return check();
  }

 private:
  void callLibrary(const ConvArgs& args);
  bool inputsAreIntact() const;
  const DeviceTensor& output() const { return output_ ? *output_ : input_; }

  Case& test_;
  ConvProblem problem_;
  DeviceTensor input_;
  DeviceTensor weights_;
  DeviceTensor bias_;
  /// Nothing if the conv overwrites its input.
  std::optional<DeviceTensor> output_;
  ConvAddresses addresses_;
  DeviceBatch batch_;
  ConvArgs args_;
};

}  // namespace gb10
