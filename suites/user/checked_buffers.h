#pragma once

#include "suites/user/blame/experiment.h"
#include "suites/user/device_buffers.h"

namespace gb10::probe_file {

/// A case's buffers, held against what its file expects.
class CheckedBuffers final : public blame::Workload {
 public:
  /// `references` are those of the reference kernel, which has run.
  CheckedBuffers(Case& test, const Invocation& invocation, DeviceBuffers& buffers,
                 const std::optional<DeviceBuffers>& references)
      : test_(test), invocation_(invocation), buffers_(buffers), references_(references) {}

  std::vector<Argument> prepare(const Function& kernel) override;
  /// Its pieces are the buffers that are checked, by their index.
  blame::Answer collect() override;
  bool differByRounding(const blame::Answer& first, const blame::Answer& second) const override;

  /// All that was wrong with the answer that was collected last, or nothing.
  const std::string& errors() const { return errors_; }

 private:
  Case& test_;
  const Invocation& invocation_;
  DeviceBuffers& buffers_;
  const std::optional<DeviceBuffers>& references_;
  std::string errors_;
};

}  // namespace gb10::probe_file
