// One launch of a user's kernel, which can be made again under other conditions.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "fixtures/cubin/machine_code.h"
#include "fixtures/driver/sm_group.h"
#include "fixtures/probe/case.h"
#include "support/process.h"

namespace gb10::blame {

/// What one run left in memory.
struct Answer {
  /// It is what the probe file expects, or what was recorded.
  bool isRight = false;
  /// Two answers are equal if these are. Their keys are the workload's own.
  std::map<uint64_t, Bytes> pieces;
};

/// The memory that a kernel works on.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Puts back what the memory held before the first run, and gives the kernel's arguments.
  virtual std::vector<Argument> prepare(const Function& kernel) = 0;
  virtual Answer collect() = 0;
  virtual bool differByRounding(const Answer& first, const Answer& second) const = 0;
};

/// Other machine code for the same kernel.
struct Variant {
  /// Throws DriverError.
  Variant(ByteView image, const std::string& kernel)
      : cubin(image.begin(), image.end()), module(image), function(module.function(kernel)) {}

  Bytes cubin;
  Module module;
  const Function& function;
  /// What ptxas was given, if it made the cubin.
  std::string ptx;
  std::string options;
};

struct Conditions {
  /// Null for the kernel's own.
  std::shared_ptr<const Variant> code;
  /// What shared memory holds at the start.
  uint32_t sharedWord = kPoison;
  /// Nothing for the whole chip.
  std::optional<SmGroup> sms;
};

class Experiment {
 public:
  Experiment(Case& itsCase, Kernel itsKernel, const LaunchShape& itsShape, Workload& itsWorkload);

  /// Nothing if it cannot be launched so, or might then wait for ever. A fault throws DriverError.
  std::optional<Answer> run(const Conditions& conditions = {});
  /// Whether the answers are both right, or equal but for what the order of its threads may change.
  bool agree(const Answer& first, const Answer& second) const;
  /// Whether blocks that wait for one another might find less room on `sms` SMs than they had on
  /// `formerSms` with the kernel's own code.
  bool mayStall(const Function& code, unsigned sms, unsigned formerSms) const;
  /// Of the quickest run of the kernel's own code on the whole chip. There must have been one.
  Seconds duration() const { return duration_.value(); }

  Case& test;
  const Kernel kernel;
  const LaunchShape shape;
  Workload& workload;
  const Dependences dependences;

 private:
  std::optional<Seconds> duration_;
};

}  // namespace gb10::blame
