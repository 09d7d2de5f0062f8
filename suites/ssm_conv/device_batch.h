#pragma once

#include <deque>

#include "suites/ssm_conv/device_tensor.h"

namespace gb10 {

/// What a conv with a batch has on the device besides its four tensors: states and indices.
class DeviceBatch {
 public:
  /// Adds its addresses. It holds nothing if the problem has no batch.
  DeviceBatch(Case& test, const ConvProblem& problem, const RowLayout& stateLayout,
              Placement placement, ConvAddresses& addresses);

  /// Empty if the conv saves none.
  DeviceTensor::Contents readFinalState() const;
  /// Whether what the conv may only read is as it was. Sparse tensors are not read back.
  bool inputsAreIntact() const;

 private:
  struct Input {
    DeviceTensor tensor;
    Bytes elements;

    Input(Case& test, const RowLayout& layout, unsigned elementBytes, Placement placement,
          Bytes given);
  };

  std::deque<Input> inputs_;
  std::optional<DeviceTensor> flags_;
  std::optional<DeviceTensor> finalState_;
};

}  // namespace gb10
