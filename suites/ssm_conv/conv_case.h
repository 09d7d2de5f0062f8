#pragma once

#include "fixtures/conv/conv_library.h"
#include "fixtures/probe/case.h"
#include "suites/ssm_conv/device_tensor.h"

namespace gb10 {

bool testsUsersLibrary();
/// The user's, or else the product's.
const ConvLibrary& convLibrary();

/// The operation of a case, from its axes `type`, `width`, `channels`, `tokens`, `seqs`, `bias` and
/// `silu`. A probe may leave out all but `channels` and `tokens`.
ConvOperation convOperation(const Params& params);

/// One conv on the device, done by what the axis `kernel` names, on the axis `values`' inputs.
class ConvCase {
 public:
  ConvCase(Case& test, const ConvOperation& operation, const ConvLayout& layout,
           Placement placement = Placement::kGuardBands);

  /// Of the whole conv.
  const ConvArgs& args() const { return args_; }
  /// Does the conv or a part of it, and waits.
  void run(const ConvArgs& args);
  /// Checks the output, its padding and the inputs, and gives the output.
  Bytes check();

  void runAndCheck() {
    run(args_);
    check();
  }

 private:
  void callLibrary(const ConvArgs& args);

  Case& test_;
  DeviceTensor input_;
  DeviceTensor weights_;
  DeviceTensor bias_;
  DeviceTensor output_;
  ConvProblem problem_;
  ConvArgs args_;
};

}  // namespace gb10
