#include "tests/nightly/plan.h"

#include <algorithm>

#include <fmt/format.h>

#include "fixtures/verdict/speed_judge.h"
#include "reports/health/gather.h"
#include "tests/common/sample.h"

namespace gb10 {

double NightPlan::measured(Gauge gauge) const {
  return gauge == kClock ? speeds[kClock]
                         : speeds[kMemory] * (1 - otherWork) * (otherUsers > 1 ? 0.75 : 1);
}

bool NightPlan::isWhole() const {
  const auto any = [&](auto test) { return std::ranges::any_of(fates, test); };
  return !stopsEarly && !leavesNoReport &&
         !any([](Fate fate) { return fate == Fate::kFail || fate == Fate::kNotRun; }) &&
         (measures[kClock] || measures[kMemory] ||
          any([](Fate fate) { return fate < Fate::kUnsupported; }));
}

Report NightPlan::report(Random& random) const {
  Report report = sampleReport(kCases);
  const std::string name = isRenamed ? "NVIDIA Graphics Device" : "NVIDIA GB10";
  report.environment["device"].set("name", name);
  report.environment["device"].set("multiprocessors", multiprocessors);
  if (stopsEarly) report.stopReason = "It was interrupted.";
  if (xid != 0) report.xids = {{xid, ""}};

  std::vector<CaseResult> cases;
  const auto leaveOut = [&](const CaseResult& result) {
    report.settings.filter += (report.settings.filter.empty() ? "-" : ":") + result.id;
  };
  for (size_t index = 0; index < kCases; ++index) {
    const Fate fate = fates[index];
    CaseResult result = report.cases[index];
    constexpr Verdict kVerdictOf[] = {
        Verdict::kPass,       Verdict::kObserved,    Verdict::kKnownIssue, Verdict::kObserved,
        Verdict::kKnownIssue, Verdict::kUnsupported, Verdict::kFail,       Verdict::kNotRun};
    if (fate == Fate::kNotSelected) {
      leaveOut(result);
      continue;
    }
    if (fate > Fate::kAgrees) makeFail(result, static_cast<Outcome>(random.integer(1, 5)));
    result.verdict = kVerdictOf[static_cast<int>(fate)];
    if (result.verdict == Verdict::kObserved) result.agrees = fate == Fate::kAgrees;
    if (fate == Fate::kErratum) result.erratum = "an-erratum";
    if (fate == Fate::kUnsupported || fate == Fate::kNotRun) result.outcome.reset();
    cases.push_back(result);
  }
  for (const Gauge gauge : {kClock, kMemory}) {
    CaseResult result = sampleCase("health", gauge == kClock ? "Clock" : "Bandwidth", "default");
    if (!measures[gauge]) {
      leaveOut(result);
      continue;
    }
    result.samples = {{gauge == kClock ? "sm_clock_mhz" : "read_gb_s", {measured(gauge)}}};
    result.measurements = {{"other_work_share", otherWork}, {"other_users", otherUsers}};
    weighSpeed(result, shippedBandsOf(name));
    cases.push_back(result);
  }
  report.cases = cases;
  describeProbes(report);
  report.health = gatherHealth(report);
  return report;
}

std::string NightPlan::describe() const {
  std::vector<int> numbers;
  for (const Fate fate : fates) numbers.push_back(static_cast<int>(fate));
  std::string text = fmt::format(
      "fates {}, speeds {}, measures {}, other work {} of {} users, Xid {}, {} multiprocessors",
      fmt::join(numbers, " "), fmt::join(speeds, " "), fmt::join(measures, " "), otherWork,
      otherUsers, xid, multiprocessors);
  for (const auto& [holds, words] : {std::pair{isRenamed, ", renamed"},
                                     {stopsEarly, ", stops early"},
                                     {leavesNoReport, ", no report"},
                                     {accepts, ", accepts"},
                                     {wasKilled, ", killed"}})
    text += holds ? words : "";
  return text;
}

Weather::Weather(Random& random)
    : random_(random), hasMoodyCases_(oneIn(2)), steadiness_(oneIn(2) ? 3 : 10) {}

template <class T>
void Weather::drift(T& value, std::initializer_list<T> values) {
  if (value != *values.begin()) {
    if (oneIn(steadiness_)) value = *values.begin();
  } else if (oneIn(hasMoodyCases_ ? 40 : 12)) {
    value = values.begin()[random_.integer(1, std::ssize(values) - 1)];
  }
}

NightPlan Weather::next() {
  for (Fate& fate : last_.fates) {
    if (hasMoodyCases_ && oneIn(fate >= Fate::kFail ? 2 : 5))
      fate = static_cast<Fate>(oneIn(3) ? 0 : random_.integer(0, 8));
  }
  if (!hasMoodyCases_) drift(last_.fates[0], {Fate::kPass, Fate::kUnsupported});
  drift(last_.speeds[kClock], {2450.0, 2100.0, 1500.0, 700.0});
  drift(last_.speeds[kMemory], {230.0, 202.0, 202.0, 150.0, 60.0, 10.0});
  drift(last_.otherWork, {0.0, 0.11, 0.6, 0.6});
  drift(last_.otherUsers, {0, 1, 2});
  drift<uint64_t>(last_.xid, {0, 13, 13, 79});
  drift(last_.multiprocessors, {48, 46});
  drift(last_.isRenamed, {false, true});
  NightPlan plan = last_;
  plan.measures = {!oneIn(6), !oneIn(4)};
  plan.stopsEarly = oneIn(12);
  plan.leavesNoReport = oneIn(20);
  plan.accepts = oneIn(6);
  // A filtered acceptance can hide only what is worse at the time, so that is drawn often.
  const bool isWorse = plan.fates[0] > Fate::kListed || plan.speeds[kMemory] < 230;
  if (isWorse && oneIn(5)) {
    plan.accepts = true;
    plan.fates[0] = Fate::kNotSelected;
    plan.measures = {true, false};
  }
  return plan;
}

}  // namespace gb10
