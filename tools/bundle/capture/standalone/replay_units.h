// What the repro.cpp of a vote among the GPU's units needs besides replay.h. Every warp of every SM
// runs one instruction on the same operands, and keeps a checksum for each lane. All must agree.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "replay.h"
#include "units_job.h"

namespace replay {

using namespace gb10::units;

struct Exercise {
  const char* name;
  const char* image;
  const char* kernel;
  unsigned which;
  unsigned threads;
  unsigned sets;
  unsigned operandWords;
  unsigned resultWords;
  const char* operands;
  /// The result of each set by the CPU's model, or null.
  const char* expected;
};

inline void require(CUresult result) {
  if (result != CUDA_SUCCESS) finish(kNotAsExpected, nameOf(result));
}

class Runner {
 public:
  explicit Runner(const Exercise& exercise)
      : warps(exercise.threads / kLanes), exercise_(exercise), image_(file(exercise.image)) {
    CUdevice device = 0;
    CUmodule module = nullptr;
    require(cuCtxGetDevice(&device));
    require(cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
    // With all the shared memory, no SM takes two blocks at once.
    require(cuDeviceGetAttribute(&sharedBytes_,
                                 CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device));
    require(cuModuleLoadDataEx(&module, image_.bytes.c_str(), 0, nullptr, nullptr));
    require(cuModuleGetFunction(&kernel_, module, exercise.kernel));
    require(
        cuFuncSetAttribute(kernel_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, sharedBytes_));
    const Data table = file(exercise.operands);
    operands.resize(table.bytes.size() / 4);
    std::memcpy(operands.data(), table.bytes.data(), table.bytes.size());
    answers.resize(size_t{warps} * sms);
    results.resize(size_t{2} * warps * exercise.sets * exercise.resultWords);
    job_ = {onDevice(std::vector{Task{exercise.which, exercise.sets, 0, 0, 0}}),
            onDevice(operands),
            onDevice(answers),
            onDevice(results),
            onDevice(std::vector<unsigned>(answers.size() * kLanes * kScratchWords)),
            1,
            0,
            kLanes,
            {}};
  }

  /// See Job.
  void run(unsigned turn, unsigned tracedLane = kLanes, unsigned firstSm = 0,
           unsigned secondSm = 0) {
    job_.turn = turn;
    job_.tracedLane = tracedLane;
    job_.tracedSms[0] = firstSm;
    job_.tracedSms[1] = secondSm;
    void* argument = &job_;
    require(cuMemsetD8(CUdeviceptr(job_.answers), 0xFF, answers.size() * sizeof(Answer)));
    const CUlaunchConfig config = {
        unsigned(sms), 1, 1, exercise_.threads, 1, 1, unsigned(sharedBytes_), nullptr, nullptr, 0};
    require(cuLaunchKernelEx(&config, kernel_, &argument, nullptr));
    require(
        cuMemcpyDtoH(answers.data(), CUdeviceptr(job_.answers), answers.size() * sizeof(Answer)));
    require(cuMemcpyDtoH(results.data(), CUdeviceptr(job_.results), results.size() * 4));
  }

  /// What most warps of the last run have in the lane.
  unsigned majority(unsigned lane) const {
    std::vector<unsigned> digests;
    for (const Answer& answer : answers) digests.push_back(answer.digests[lane]);
    std::sort(digests.begin(), digests.end());
    return digests[digests.size() / 2];
  }

  /// As two of its three lanes have it.
  Place placeOf(size_t warp) const {
    const Place* const said = answers[warp].places;
    return said[std::memcmp(&said[1], &said[2], sizeof(Place)) == 0 ? 1 : 0];
  }

  int sms = 0;
  const unsigned warps;
  std::vector<unsigned> operands;
  std::vector<Answer> answers;
  std::vector<unsigned> results;

 private:
  template <class T>
  static T* onDevice(const std::vector<T>& values) {
    CUdeviceptr address = 0;
    require(cuMemAlloc(&address, values.size() * sizeof(T)));
    require(cuMemcpyHtoD(address, values.data(), values.size() * sizeof(T)));
    return reinterpret_cast<T*>(address);
  }

  const Exercise& exercise_;
  Data image_;
  CUfunction kernel_ = nullptr;
  int sharedBytes_ = 0;
  Job job_{};
};

/// Prints the first step in which a lane of `sm` differs from that of a sound SM.
inline void showExample(const Exercise& exercise, Runner& runner, unsigned sm, unsigned lane,
                        unsigned soundSm) {
  runner.run(0, lane, sm, soundSm);
  const size_t ofWarp = size_t{exercise.sets} * exercise.resultWords;
  const auto sound = runner.results.begin() + runner.warps * ofWarp;
  const auto [got, expected] = std::mismatch(runner.results.begin(), sound, sound);
  if (got == sound) return;
  const size_t word = (got - runner.results.begin()) % ofWarp;
  const size_t set = (word / exercise.resultWords + lane) % exercise.sets;
  std::printf("  word %zu of its result is 0x%08x, where SM %u has 0x%08x, for the operand words",
              word % exercise.resultWords, *got, soundSm, *expected);
  for (unsigned index = 0; index < std::min(exercise.operandWords, 24U); ++index)
    std::printf(" 0x%08x", runner.operands[set * ((exercise.operandWords + 3) / 4 * 4) + index]);
  std::printf("\n");
}

inline void takeVote(const Exercise& exercise) {
  constexpr unsigned kRuns = 100;
  Runner runner(exercise);
  // By SM, quarter and lane.
  std::map<std::array<unsigned, 3>, std::set<unsigned>> wrongRuns;
  std::set<std::array<unsigned, 2>> answered;
  bool isModelled = exercise.expected == nullptr;
  for (unsigned run = 0; run < kRuns; ++run) {
    runner.run(run);
    bool isWitnessSound = true;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const unsigned right = runner.majority(lane);
      isWitnessSound &= runner.answers[0].digests[lane] == right;
      for (size_t warp = 0; warp < runner.answers.size(); ++warp) {
        const Place place = runner.placeOf(warp);
        if (place.hasMoved != 0) continue;
        answered.insert({place.sm, place.quarter});
        if (runner.answers[warp].digests[lane] != right)
          wrongRuns[{place.sm, place.quarter, lane}].insert(run);
      }
    }
    if (isModelled || !isWitnessSound) continue;
    isModelled = true;
    const Data results{
        {reinterpret_cast<const char*>(runner.results.data()), runner.results.size() * 4}};
    expectEqual("a sound unit against the CPU", results, 0, file(exercise.expected), 4);
  }

  std::printf("%s: %zu of %d quarters answered, and %zu lanes were outvoted\n", exercise.name,
              answered.size(), 4 * runner.sms, wrongRuns.size());
  std::set<unsigned> soundSms;
  for (const auto& unit : answered) soundSms.insert(unit[0]);
  for (const auto& wrong : wrongRuns) soundSms.erase(wrong.first[0]);
  unsigned shown = 0;
  for (const auto& [unit, runs] : wrongRuns) {
    sawWrongOutput = true;
    if (++shown > 128) break;
    std::printf("  SM %u, quarter %u, lane %u is wrong in %zu of %u runs\n", unit[0], unit[1],
                unit[2], runs.size(), kRuns);
    if (shown == 1 && !soundSms.empty())
      showExample(exercise, runner, unit[0], unit[2], *soundSms.begin());
  }
  if (!sawWrongOutput && answered.size() < size_t{4} * runner.sms)
    finish(kUndecided, "not every unit answered");
}

}  // namespace replay
