#pragma once

#include <string>

#include "fixtures/conv/conv_layout.h"

namespace gb10 {

/// One line of work for `bench`, in the words of its options.
struct ConvWorkload {
  /// "prefill", "packed" or "update".
  std::string kind = "prefill";
  /// As convOrder takes it.
  std::string layout = "channels";
  /// Where the history is: "src", "none", or in a state with "channels" or "time" contiguous.
  std::string state = "src";
  ConvOperation operation;

  /// With SiLU and no bias. An empty `state` gives the usual one. The tokens of a packed conv are
  /// those of all its sequences. Throws InputError.
  static ConvWorkload make(const std::string& kind, const std::string& layout, std::string state,
                           const ConvOperation& operation);

  ConvLayout tensors() const;
  /// Of the input, the output and the states that are read and written.
  uint64_t movedBytes() const;
  /// The one kind that a function with the f32 signature can do.
  bool isBasic() const;
  /// "packed; layout channels; state channels".
  std::string describe() const;
};

}  // namespace gb10
