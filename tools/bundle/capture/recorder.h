#pragma once

#include <optional>

#include "fixtures/probe/case_listener.h"
#include "fixtures/probe/script.h"
#include "tools/bundle/capture/conv_call.h"

namespace gb10 {

/// Captures a case into a folder, as layout.h describes. It sees the driver calls themselves, so
/// that those which a probe makes on its own are either replayed too or known to be missing.
class Recorder final : public CaseListener {
 public:
  /// Makes the process's one recorder. It must come before the first driver call.
  static Recorder& install(Path folder);

  void caseBegins(const Trial& trial) override;
  void enters(Stage stage) override;
  void pausesCapture(bool isPaused) override;
  void compiles(const Build& build, Target target) override;
  void attaches(std::string_view name, std::string_view text) override;
  void describesProgram(const std::function<void(Script&)>& write) override;
  void uses(const Image& image) override;
  void allocated(const GuardedBuffer& buffer) override;
  void launches(const std::vector<Argument>& arguments) override { arguments_ = arguments; }
  void compares(std::string_view what, ByteView actual, ByteView expected,
                size_t elementBytes) override;
  void caseEnded() override;

 private:
  friend struct RecordedCalls;

  struct Output {
    std::string name;
    /// Where the probe received it.
    const uint8_t* place;
    Bytes bytes;
    /// The expression for what came back.
    std::string captured;
    size_t comparedBytes = 0;
  };

  explicit Recorder(Path folder) : folder_(std::move(folder)) {}
  static void* intercept(const char* name, void* entry);
  static CUresult callConv(const UserConvCall& call);
  void downloaded(CUdeviceptr address, ByteView bytes);
  bool isGuardBand(CUdeviceptr address, size_t bytes) const;

  /// For the driver's tap, which is a plain function.
  static inline Recorder* installed = nullptr;

  Path folder_;
  /// Exists while a case runs.
  std::optional<Script> script_;
  std::optional<Script> pausedScript_;
  int pauses_ = 0;
  bool awaitsLaunch_ = false;
  std::optional<std::vector<Argument>> arguments_;
  /// Each image's bytes and file.
  std::vector<std::pair<Bytes, std::string>> images_;
  /// Each buffer's start and end.
  std::vector<std::pair<CUdeviceptr, CUdeviceptr>> buffers_;
  std::vector<Output> outputs_;
};

}  // namespace gb10
