#include "suites/compiler/generator/search.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "suites/compiler/generator/listing.h"
#include "suites/compiler/generator/shrink.h"
#include "support/parallel.h"
#include "support/text.h"

namespace gb10::compiler {
namespace {

constexpr size_t kMostShrinkingTries = 1000;

std::optional<Failure> testOne(Tester& tester, const Route& route, const Program& program) {
  return tester.test({&program, 1}, route).front();
}

size_t lengthOf(const Program& program) {
  size_t count = 0;
  forEachStatement(program.statements, [&](const Statement&) { ++count; });
  return count;
}

/// Calls `use` on all cores, with the range of seeds of each of the plan's modules.
void forEachModule(const SearchPlan& plan,
                   const std::function<void(uint64_t first, uint64_t end)>& use) {
  // Enough programs to spread a compiler's start-up thin, and few enough to keep every core busy.
  const uint64_t inModule = std::clamp<uint64_t>(plan.count / 64, 2, 40);
  parallelFor((plan.count + inModule - 1) / inModule, [&](size_t index) {
    use(plan.firstSeed + index * inModule,
        plan.firstSeed + std::min(plan.count, (index + 1) * inModule));
  });
}

std::vector<Program> programsOf(uint64_t firstSeed, uint64_t endSeed, const Route& route,
                                const std::vector<KnownFault>& known) {
  std::vector<Program> programs;
  for (uint64_t seed = firstSeed; seed != endSeed; ++seed)
    programs.push_back(steppingAround(known, generateProgram(seed, route.language())));
  return programs;
}

class Search {
 public:
  Search(Tester& tester, const Route& route, const SearchPlan& plan,
         const std::vector<KnownFault>& known)
      : tester_(tester), route_(route), plan_(plan), known_(known) {}

  SearchResult run() {
    forEachModule(plan_, [&](uint64_t first, uint64_t end) { searchModule(first, end); });
    SearchResult result{programs_};
    for (auto& [family, find] : finds_) result.finds.push_back(std::move(find));
    std::stable_partition(result.finds.begin(), result.finds.end(),
                          [](const Find& find) { return find.erratum.empty(); });
    return result;
  }

 private:
  bool hasSeenEnough() const { return unknownFinds_ >= plan_.mostUnknownFinds; }

  void searchModule(uint64_t first, uint64_t end) {
    if (hasSeenEnough()) return;
    std::vector<Program> programs = programsOf(first, end, route_, known_);
    const Failures failures = tester_.test(programs, route_);
    programs_ += programs.size();
    for (size_t index = 0; index < programs.size(); ++index) {
      if (failures[index]) investigate(std::move(programs[index]), *failures[index]);
    }
    if (plan_.onProgress) plan_.onProgress();
  }

  /// A fault that this compiler does not show in its own example explains nothing here.
  bool compilerHas(const KnownFault& fault) {
    const std::scoped_lock lock(presenceMutex_);
    const auto [known, isNew] = isPresent_.try_emplace(fault.id);
    if (!isNew) return known->second;
    const bool isInCuda = route_.language() == Language::kCuda;
    if (fault.route == "nvrtc" && !isInCuda) return false;
    // NVRTC has an assembler of its own, which the toolkit's stands for.
    return known->second =
               testOne(tester_, isInCuda ? route_.named(fault.route) : route_, fault.example)
                   .has_value();
  }

  /// Long programs are compiled side by side, or the last to shrink would keep the other cores
  /// idle.
  Failures testSoon(std::span<const Program> programs) {
    constexpr size_t kLong = 20;
    if (lengthOf(programs.back()) + programs.back().outputs.size() < kLong)
      return tester_.test(programs, route_);
    Failures failures(programs.size());
    parallelFor(programs.size(),
                [&](size_t index) { failures[index] = testOne(tester_, route_, programs[index]); });
    return failures;
  }

  Find shrunk(const Program& program, const Failure& failure) {
    const bool wasCompiled = failure.log.empty();
    // Shrinking it could stray into a known fault, which would then excuse the chip's slip.
    if (wasCompiled && !testOne(tester_, route_, program))
      return {.program = program,
              .failure = failure,
              .family = familyOf(program),
              .suspect = Suspect::kNotRepeatable};
    const auto findWrong = [&](std::span<const Program> candidates) -> std::optional<size_t> {
      if (plan_.onProgress) plan_.onProgress();
      const Failures failures = testSoon(candidates);
      const auto alike = std::ranges::find_if(
          failures, [&](const auto& each) { return each && each->log.empty() == wasCompiled; });
      return alike == failures.end() ? std::nullopt : std::optional(alike - failures.begin());
    };
    // Each try of a compiler that hangs takes until its deadline.
    Find find{
        shrink(program, findWrong, failure.outcome == Outcome::kTimeout ? 0 : kMostShrinkingTries),
        failure};
    find.family = wasCompiled ? familyOf(find.program) : "no code for " + familyOf(find.program);
    if (!wasCompiled) return find;
    const std::optional<Failure> again = testOne(tester_, route_, find.program);
    find.failure = again.value_or(failure);
    find.suspect = again ? findSuspect(tester_, route_, find.program) : Suspect::kNotRepeatable;
    return find;
  }

  void investigate(Program program, std::optional<Failure> failure) {
    while (failure && !hasSeenEnough()) {
      Find find = shrunk(program, *failure);
      std::optional<int> blamed;
      for (const KnownFault& fault : known_) {
        if (blamed || find.suspect != Suspect::kCompiler || !find.failure.log.empty()) break;
        if (const auto id = fault.blame(find.program, find.failure.difference.thread);
            id && compilerHas(fault)) {
          blamed = id;
          find.family = find.erratum = fault.id;
        }
      }
      keep(std::move(find));
      if (!blamed) return;
      program = withoutInstructions(std::move(program), {*blamed});
      failure = testOne(tester_, route_, program);
    }
  }

  void keep(Find find) {
    const std::scoped_lock lock(findsMutex_);
    if (find.erratum.empty()) ++unknownFinds_;
    const auto [kept, isNew] = finds_.try_emplace(find.family, find);
    if (isNew) return;
    find.count = ++kept->second.count;
    // The same one, whichever thread comes first.
    const auto rank = [](const Find& each) {
      return std::pair(lengthOf(each.program), listingOf(each.program, 0));
    };
    if (rank(find) < rank(kept->second)) kept->second = std::move(find);
  }

  Tester& tester_;
  const Route& route_;
  const SearchPlan& plan_;
  const std::vector<KnownFault>& known_;
  std::atomic<uint64_t> programs_ = 0;
  std::atomic<size_t> unknownFinds_ = 0;
  std::mutex findsMutex_;
  std::map<std::string, Find> finds_;
  std::mutex presenceMutex_;
  std::map<std::string, bool> isPresent_;
};

}  // namespace

SearchResult search(Tester& tester, const Route& route, const SearchPlan& plan,
                    const std::vector<KnownFault>& known) {
  return Search(tester, route, plan, known).run();
}

void compileModules(const Route& route, const SearchPlan& plan,
                    const std::vector<KnownFault>& known) {
  forEachModule(plan, [&](uint64_t first, uint64_t end) {
    route.compile(programsOf(first, end, route, known));
  });
}

Suspect findSuspect(Tester& tester, const Route& route, const Program& program) {
  const bool isRightElsewhere =
      !testOne(tester, route.control(), plainest(program)) ||
      !testOne(tester, route.named(route.name() == "jit" ? "ptxas" : "jit"), program);
  return isRightElsewhere ? Suspect::kCompiler : Suspect::kChipOrModel;
}

std::string familyOf(const Program& program) {
  std::set<std::string> names;
  forEachStatement(program.statements, [&](const Statement& statement) {
    if (!statement.name().starts_with("mov.")) names.emplace(statement.name());
  });
  return names.empty() ? "any program" : join({names.begin(), names.end()}, " + ");
}

}  // namespace gb10::compiler
