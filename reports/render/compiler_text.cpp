#include "reports/render/compiler_text.h"

#include <algorithm>

#include <fmt/core.h>

#include "reports/compiler_findings.h"
#include "reports/render/escape.h"
#include "reports/reported_faults.h"
#include "reports/unit_findings.h"
#include "support/text.h"

namespace gb10 {
namespace {

constexpr const char* kNotKnown = "Not known.";

ReachAnswer describeEncounter(std::string_view language, const std::optional<Encounter>& met) {
  if (!met) return {language, kNotKnown};
  const std::string seen =
      met->ran.empty() ? "Read from the machine code, and not run" : "Seen on " + met->ran;
  return {language,
          fmt::format("Meets it, for {}. {} {} ({}).", join(met->targets, " and "), met->goesWrong,
                      seen, met->tools),
          met->code};
}

/// "2 kinds of program gave a wrong result, and 1 hung on the GPU".
std::string describeKinds(const std::vector<Miscompilation>& finds) {
  std::map<std::string_view, size_t> counts;
  for (const Miscompilation& find : finds) ++counts[describeEnding(find)];
  std::vector<std::string> parts;
  for (const auto& [ending, count] : counts) {
    parts.push_back(fmt::format(
        "{} {}", parts.empty() ? counted(count, "kind") + " of program" : std::to_string(count),
        ending));
  }
  return join(parts, ", and ");
}

std::string describeExposure(const std::set<std::string>& errata, const std::string& target) {
  const auto isMet = [&](const std::optional<Encounter>& met) {
    return met && std::ranges::count(met->targets, target) > 0;
  };
  size_t ofCuda = 0;
  size_t ofTriton = 0;
  bool canAvoidAll = true;
  for (const std::string& id : errata) {
    const Reach& reach = reachOf(id);
    ofCuda += isMet(reach.cuda) ? 1 : 0;
    ofTriton += isMet(reach.triton) ? 1 : 0;
    if (isMet(reach.cuda) || isMet(reach.triton)) canAvoidAll &= !reach.waysRound.empty();
  }
  if (ofCuda + ofTriton == 0)
    return "If you write kernels: whether CUDA C++ or Triton meets them here is not known.";
  std::vector<std::string> met;
  if (ofCuda > 0) met.push_back(fmt::format("{} from CUDA C++", ofCuda));
  if (ofTriton > 0) met.push_back(fmt::format("{} from Triton", ofTriton));
  return fmt::format("If you write kernels: you can meet at least {}{}.", join(met, " and "),
                     canAvoidAll ? ", each with a way round" : "");
}

/// How many known faults there are tells an owner nothing: it grows with the suite.
Finding faultsOfToolkit(const Report& report) {
  CompilerFindings found = compilerFindingsOf(report).value_or(CompilerFindings());
  std::vector<Miscompilation>& fresh = found.miscompilations;
  std::erase_if(fresh, [](const Miscompilation& find) { return !find.erratum.empty(); });
  if (!fresh.empty() && hasFaultyUnit(report)) {
    return {
        "Toolkit",
        "finds",
        Tone::kPlain,
        "Not judged",
        {fmt::format("Not judged: {}, which a faulty unit may explain.", describeKinds(fresh))}};
  }
  if (!fresh.empty()) {
    return {"Toolkit",
            "finds",
            Tone::kBad,
            counted(fresh.size(), "new find"),
            {fmt::format("NEW: {}.", describeKinds(fresh))}};
  }
  const std::set<std::string> ofCompiler = compilerErrataOf(report);
  const bool hasKnown =
      !ofCompiler.empty() || std::ranges::any_of(report.cases, [](const CaseResult& result) {
        return !result.erratum.empty();
      });
  Finding finding{"Toolkit",
                  "known",
                  Tone::kPlain,
                  "Not searched",
                  {"Not searched for new faults in this run."}};
  if (found.programs > 0) {
    // A case of the compilers can fail without a generated program.
    const bool isClear = std::ranges::none_of(report.cases, [&](const CaseResult& result) {
      return result.verdict == Verdict::kFail && report.probeOf(result).has(Trait::kTestsCompiler);
    });
    finding.tone = isClear ? Tone::kGood : Tone::kPlain;
    finding.headline = isClear ? "Nothing new" : "Not cleared";
    finding.lines = {
        fmt::format("No new fault in {}.", counted(found.programs, "generated program"))};
  }
  if (hasKnown) finding.lines.front() += " The known ones are NVIDIA's, not this machine's.";
  if (!ofCompiler.empty())
    finding.lines.push_back(
        describeExposure(ofCompiler, factOf(report.environment, "toolkit", "target")));
  return finding;
}

}  // namespace

std::string_view describeEnding(const Miscompilation& find) {
  if (find.outcome == Outcome::kWrongOutput) return "gave a wrong result";
  const bool hung = find.outcome == Outcome::kTimeout;
  if (find.stage == Stage::kCompile)
    return hung ? "made the compiler hang" : "got no code from the compiler";
  return hung ? "hung on the GPU" : "faulted on the GPU";
}

std::string describeOutput(const Miscompilation& find) {
  if (find.outcome != Outcome::kWrongOutput) return find.got;
  return fmt::format("It should give {}, and gave {}.", find.expected, find.got);
}

std::string_view describeSuspect(const Miscompilation& find) {
  if (find.stage == Stage::kCompile) return accusationOf(Suspect::kCompiler);
  return find.outcome == Outcome::kWrongOutput
             ? accusationOf(find.suspect)
             : "No suspect is named, since no control could run after it.";
}

std::vector<ReachAnswer> describeReach(const Reach& reach) {
  std::vector<ReachAnswer> answers = {describeEncounter("CUDA C++", reach.cuda),
                                      describeEncounter("Triton", reach.triton)};
  for (const WayRound& way : reach.waysRound)
    answers.push_back({"Way round", way.advice + ' ' + way.evidence});
  if (reach.waysRound.empty()) answers.push_back({"Way round", kNotKnown});
  return answers;
}

Finding toolkitFinding(const Report& report) {
  Finding finding = faultsOfToolkit(report);
  if (const std::optional<BadRelease> bad = badReleaseOf(report)) {
    finding.lines.push_back(bad->warning);
    if (finding.tone != Tone::kBad) {
      finding.headline = "A bad release";
      finding.tone = Tone::kWarning;
    }
  }
  if (const auto libraries = report.environment.find(kLibraries);
      libraries != report.environment.end()) {
    std::vector<std::string> names;
    for (const auto& [name, version] : libraries->second)
      names.push_back(name + ' ' + version.text());
    std::ranges::sort(names, {}, lowerCase);
    finding.lines.push_back(oneLine("Libraries: " + join(names, ", "), 200) + '.');
  }
  return finding;
}

}  // namespace gb10
