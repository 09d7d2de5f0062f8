#include "suites/ssm_conv/device_batch.h"

#include <algorithm>

namespace gb10 {

DeviceBatch::Input::Input(Case& test, const RowLayout& layout, unsigned elementBytes,
                          Placement placement, Bytes given)
    : tensor(test, layout, elementBytes, placement), elements(std::move(given)) {
  tensor.write(elements);
}

DeviceBatch::DeviceBatch(Case& test, const ConvProblem& problem, const RowLayout& stateLayout,
                         Placement placement, ConvAddresses& addresses) {
  if (!problem.batch) return;
  const unsigned bytes = problem.elementBytes();
  if (problem.batch->savesState()) {
    addresses.finalState = finalState_.emplace(test, stateLayout, bytes, placement).address();
    if (problem.batch->state == ConvStateUse::kInPlace) {
      finalState_->write(problem.state);
      addresses.initialState = addresses.finalState;
    }
  }
  if (problem.batch->readsState() && addresses.initialState == 0) {
    addresses.initialState =
        inputs_.emplace_back(test, stateLayout, bytes, placement, problem.state).tensor.address();
  }

  const auto upload = [&](const Bytes& array) -> CUdeviceptr {
    if (array.empty()) return 0;
    return inputs_.emplace_back(test, RowLayout{array.size() / 4}, 4, placement, array)
        .tensor.address();
  };
  const ConvIndices indices(problem);
  addresses.slots = upload(indices.slots);
  addresses.seqStarts = upload(indices.seqStarts);
  addresses.accepted = upload(indices.accepted);
  if (indices.hasInitialState.empty()) return;
  // Not read back: single bytes do not line up with the poison around them.
  flags_.emplace(test, RowLayout{indices.hasInitialState.size()}, 1, placement)
      .write(indices.hasInitialState);
  addresses.hasInitialState = flags_->address();
}

DeviceTensor::Contents DeviceBatch::readFinalState() const {
  return finalState_ ? finalState_->read() : DeviceTensor::Contents{};
}

bool DeviceBatch::inputsAreIntact() const {
  return std::ranges::all_of(inputs_, [](const Input& input) {
    return input.tensor.isSparse() || input.tensor.stillHolds(input.elements);
  });
}

}  // namespace gb10
