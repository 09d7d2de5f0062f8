#pragma once

#include <deque>
#include <set>

#include "fixtures/driver/virtual_memory.h"
#include "fixtures/recording/folder.h"
#include "suites/user/blame/experiment.h"

namespace gb10::replay {

/// The memory of a recorded launch, set up again. The driver does not give the same addresses
/// twice, so neighbouring allocations are moved together, and so is every word that points into
/// one.
class ReplayMemory final : public blame::Workload {
 public:
  /// What lies between the allocations, on their pages, is filled with `slackWord`.
  ReplayMemory(Case& test, const recording::Folder& folder, const recording::Launch& launch,
               uint32_t slackWord = kPoison);

  std::vector<Argument> prepare(const Function& kernel) override;
  /// Its pieces are the chunks that differ from the recording, by their recorded address.
  blame::Answer collect() override;
  bool differByRounding(const blame::Answer& first, const blame::Answer& second) const override;

  /// Whether the kernel has written beside an allocation.
  bool isSlackDamaged() const;
  /// How much differs from the recording, and where. It quotes none of the user's data.
  std::string describe(const blame::Answer& answer) const;

 private:
  void mapNeighbours(size_t first, size_t end);
  /// The index of the region that has the recorded address, or ends there.
  std::optional<size_t> regionAt(CUdeviceptr address) const;
  Bytes movedHere(Bytes recorded) const;
  void moveBack(Bytes& found, ByteView recorded) const;
  /// The chunk at that address, as the answer has it.
  Bytes pieceOf(const blame::Answer& answer, CUdeviceptr address) const;

  Case& test_;
  const recording::Folder& folder_;
  const recording::Launch& launch_;
  uint32_t slackWord_;
  std::deque<SparseMemory> pages_;
  /// Of each region, here. Zero for a variable that the kernel's code lacks.
  std::vector<CUdeviceptr> addresses_;
  /// Where slack lies just beside a region, and how much of it.
  std::vector<std::pair<CUdeviceptr, size_t>> bands_;
  /// The recorded addresses of the chunks that hold what they did before the launch.
  std::set<CUdeviceptr> untouched_;
};

}  // namespace gb10::replay
