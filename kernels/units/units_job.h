// What the host and the kernels that check every unit agree on. A bundle's program includes it too.
#pragma once

namespace gb10::units {

constexpr unsigned kLanes = 32;
/// Each thread has so much global, shared and local memory of its own.
constexpr unsigned kScratchWords = 8;
/// How many results a lane reads from its warp's share of shared memory in one step.
constexpr unsigned kSharedWordsInStep = 16;

/// Where a warp began an exercise. The ISA lets it be moved when it is preempted.
struct Place {
  unsigned sm;
  unsigned quarter;
  unsigned hasMoved;
};

/// What one warp made of one exercise.
struct Answer {
  /// Of all the results of each lane.
  unsigned digests[kLanes];
  /// From three lanes, so that a defective one cannot give the blame to another unit.
  Place places[3];
};

/// One exercise. The last three say where its parts start in the job's arrays.
struct Task {
  unsigned which;
  /// A power of two.
  unsigned sets;
  unsigned table;
  unsigned answers;
  unsigned results;
};

struct Job {
  const Task* tasks;
  const unsigned* tables;
  Answer* answers;
  unsigned* results;
  unsigned* scratch;
  unsigned taskCount;
  /// Block b has slot b + turn of the answers and the scratch memory, so that a bad cell of those
  /// is not taken for a bad SM. The first warp of slot 0 is the witness: it stores the result of
  /// each set, in the order of the table.
  unsigned turn;
  /// If this is a lane, there is no witness. Instead that lane of every warp of two SMs stores the
  /// result of each of its steps.
  unsigned tracedLane;
  unsigned tracedSms[2];
};

}  // namespace gb10::units
