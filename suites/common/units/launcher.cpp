#include "suites/common/units/launcher.h"

#include <algorithm>

#include "fixtures/probe/case_state.h"

namespace gb10::units {
namespace {

/// Where the next exercise's parts start, which is how much those before it take.
struct Extents {
  void add(const Exercise& exercise, unsigned sms, bool isTraced) {
    const unsigned warps = exercise.threads / kLanes;
    // A multiple of four words, for the loads.
    table += (exercise.sets * exercise.stride() + exercise.wordsAfterSets + 3) / 4 * 4;
    answers += sms * warps;
    results += (isTraced ? 2 * warps : 1) * exercise.sets * wordsOf(exercise.results);
  }

  unsigned table = 0;
  unsigned answers = 0;
  unsigned results = 0;
};

template <class T>
T* pointerTo(Buffer<T> buffer, size_t index = 0) {
  return reinterpret_cast<T*>(buffer.address(index));
}

/// Or a warp that did nothing would be taken at its word of the run before.
template <class T>
void poison(Buffer<T> buffer, size_t count) {
  GB10_CUDA(cuMemsetD32, buffer.address(), kPoison, count * sizeof(T) / 4);
}

template <class T>
void download(Buffer<T> buffer, size_t count, std::vector<T>& values) {
  values.resize(count);
  buffer.memory->read({reinterpret_cast<uint8_t*>(values.data()), count * sizeof(T)});
}

}  // namespace

Launcher::Launcher(Case& test, const std::vector<const Group*>& groups)
    : test_(test),
      sms_(test.device().multiprocessors()),
      sharedBytes_(test.device().maxSharedBytes()) {
  Extents most;
  size_t tasks = 0;
  unsigned threads = 0;
  for (const Group* const group : groups) {
    const ImageRef image = test.compile(group->build);
    Extents all;
    for (const Exercise& exercise : group->exercises) {
      if (!kernels_.contains(exercise.kernel))
        kernels_[exercise.kernel] = test.kernel(image, exercise.kernel);
      all.add(exercise, sms_, false);
      Extents traced;
      traced.add(exercise, sms_, true);
      most.results = std::max(most.results, traced.results);
      threads = std::max(threads, exercise.threads);
    }
    most = {std::max(most.table, all.table), std::max(most.answers, all.answers),
            std::max(most.results, all.results)};
    tasks = std::max(tasks, group->exercises.size());
  }
  tasks_ = test.output<Task>(tasks);
  tables_ = test.output(most.table);
  answers_ = test.output<Answer>(most.answers);
  results_ = test.output(most.results);
  scratch_ = test.output(size_t{sms_} * threads * kScratchWords);
}

std::vector<Reply> Launcher::run(std::span<const Drawn> work, unsigned turn) {
  return run(work, Job{.turn = turn, .tracedLane = kLanes});
}

Reply Launcher::trace(const Drawn& drawn, unsigned lane, unsigned firstSm, unsigned secondSm) {
  return run({&drawn, 1}, Job{.tracedLane = lane, .tracedSms = {firstSm, secondSm}}).front();
}

std::vector<Reply> Launcher::run(std::span<const Drawn> work, Job job) {
  std::vector<Task> tasks;
  std::vector<uint32_t> tables;
  tables.reserve(work.size() > 1 ? tables_.size() : 0);
  Extents end;
  for (const auto& [exercise, operands] : work) {
    tasks.push_back({exercise->which, exercise->sets, end.table, end.answers, end.results});
    tables.resize(end.table);
    tables.insert(tables.end(), operands.words.begin(), operands.words.end());
    end.add(*exercise, sms_, job.tracedLane < kLanes);
  }
  asHarnessWork([&] {
    tasks_.memory->write(Case::bytesOf(tasks));
    tables_.memory->write(Case::bytesOf(tables));
    poison(answers_, end.answers);
    poison(results_, end.results);
  });

  job.tables = pointerTo(tables_);
  job.answers = pointerTo(answers_);
  job.results = pointerTo(results_);
  job.scratch = pointerTo(scratch_);
  for (size_t first = 0; first < work.size(); first += job.taskCount) {
    const Exercise& exercise = *work[first].exercise;
    job.tasks = pointerTo(tasks_, first);
    job.taskCount = std::ranges::count_if(
        work, [&](const Drawn& drawn) { return drawn.exercise->kernel == exercise.kernel; });
    test_.enqueue(kernelOf(exercise),
                  {.grid = sms_, .block = exercise.threads, .sharedBytes = sharedBytes_}, {job});
  }
  test_.synchronize();
  asHarnessWork([&] {
    download(answers_, end.answers, lastAnswers_);
    download(results_, end.results, lastResults_);
  });

  tasks.push_back({.answers = end.answers, .results = end.results});
  std::vector<Reply> replies;
  for (auto task = tasks.begin(); task + 1 != tasks.end(); ++task) {
    replies.push_back(
        {std::span(lastAnswers_).subspan(task->answers, task[1].answers - task->answers),
         std::span(lastResults_).subspan(task->results, task[1].results - task->results)});
  }
  return replies;
}

}  // namespace gb10::units
