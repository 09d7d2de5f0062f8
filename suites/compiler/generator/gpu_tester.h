#pragma once

#include <mutex>

#include "fixtures/driver/buffer.h"
#include "fixtures/driver/module.h"
#include "suites/compiler/generator/tester.h"

namespace gb10::compiler {

/// A program faulted or did not end, after which this process cannot use the GPU.
class Mishap : public DriverError {
 public:
  Mishap(const DriverError& error, Program cause) : DriverError(error), program(std::move(cause)) {}

  Program program;
};

/// Runs programs of one warp, one at a time. Throws Mishap.
class GpuTester final : public Tester {
 public:
  /// Enough for the records of any generated program. MemoryPool keeps a buffer of this size, and
  /// freeing one would wait for a kernel that hangs.
  static constexpr size_t kBufferBytes = 128 << 10;

  GpuTester(GuardedBuffer& inputs, GuardedBuffer& outputs);

  /// Is given the first output before that is checked, for sabotage.
  std::function<void(const Program&, std::span<uint8_t>)> onFirstOutput;

 private:
  std::vector<Bytes> run(std::span<const Program> programs, const std::string& image) override;
  Bytes runOne(const Program& program, const Function& kernel);

  GuardedBuffer& inputs_;
  GuardedBuffer& outputs_;
  CUcontext context_ = nullptr;
  std::mutex turn_;
  std::optional<Mishap> mishap_;
};

}  // namespace gb10::compiler
