#include <set>
#include <utility>

#include <fmt/core.h>

#include "reports/render/escape.h"
#include "reports/to_json.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/inspect/survey.h"

namespace gb10 {
namespace {

constexpr size_t kLineBytes = 160;

std::string shortName(const Inspection& file) {
  return oneLine(Path(file.file).filename().string(), 60);
}

/// The names after a title, on lines of a terminal's width.
void printList(std::string_view title, const std::vector<std::string>& names) {
  constexpr size_t kWidth = 100;
  if (names.empty()) return;
  std::string line = fmt::format("{} ({}):", title, names.size());
  for (const std::string& name : names) {
    if (line.size() + name.size() + 2 > kWidth) printTo(stdout, "{}\n", std::exchange(line, " "));
    line += ' ' + oneLine(name, kWidth) + (&name == &names.back() ? "" : ",");
  }
  printTo(stdout, "{}\n", line);
}

void printCasualties(const std::string& name, const Survey::Package& package) {
  constexpr size_t kMostNamed = 3;
  constexpr size_t kNameBytes = 70;
  std::vector<Casualty> all;
  std::vector<std::string> lines;
  std::set<std::string> advice;
  for (const Inspection& file : package.files) {
    if (file.fates.answer() < Answer::kPartlyEmptied) continue;
    for (const Casualty& casualty : file.fates.casualties) {
      all.push_back({casualty.kind});
      advice.insert(casualty.advice);
      if (lines.size() < kMostNamed)
        lines.push_back(fmt::format("{}: {}: {}", shortName(file),
                                    oneLine(casualty.kernel, kNameBytes),
                                    oneLine(casualty.why, kLineBytes)));
    }
  }
  printTo(stdout, "\n{}: {}. {}.\n", titleOf(package.answer()), oneLine(name, kLineBytes),
          countsOf(all));
  for (const std::string& line : lines) printTo(stdout, "  {}\n", line);
  if (all.size() > lines.size())
    printTo(stdout, "  and {} more, which --json names\n", all.size() - lines.size());
  if (package.answer() == Answer::kPartlyEmptied) printTo(stdout, "  {}\n", kOnEmptiedKernels);
  for (const std::string& line : advice) printTo(stdout, "  {}\n", line);
}

void printAnswers(const Survey& survey) {
  std::vector<std::string> fine;
  std::vector<std::string> partlyHidden;
  std::vector<std::string> doubts;
  size_t variants = 0;
  for (const auto& [name, package] : survey.packages) {
    const auto doubted =
        std::ranges::find(package.files, Answer::kCannotTell,
                          [](const Inspection& file) { return file.fates.answer(); });
    if (package.answer() == Answer::kCannotTell) {
      doubts.push_back(fmt::format("Cannot tell: {}. {}: {}.", oneLine(name, 60),
                                   shortName(*doubted), oneLine(doubted->fates.doubt, kLineBytes)));
    } else if (package.answer() == Answer::kFine) {
      (doubted == package.files.end() ? fine : partlyHidden).push_back(name);
    }
    for (const Inspection& file : package.files) variants += file.fates.variants;
  }
  printList("Fine", fine);
  printList("Fine, but some of their code is packed where it cannot be judged", partlyHidden);
  if (variants > 0)
    printTo(stdout, "{} for other generations, which should not be called here, {} left aside.\n",
            counted(variants, "kernel"), variants == 1 ? "is" : "are");
  for (const std::string& doubt : doubts) printTo(stdout, "{}\n", doubt);
  for (const auto& [name, package] : survey.packages) {
    if (package.answer() >= Answer::kPartlyEmptied) printCasualties(name, package);
  }
}

void printTargets(const Survey& survey) {
  for (const auto& [name, package] : survey.packages) {
    std::map<std::pair<GpuImage::Kind, Target>, std::string> targets;
    for (const Inspection& file : package.files) {
      for (const GpuImage& image : file.contents.images)
        targets.try_emplace({image.kind, image.target}, image.targetName());
    }
    std::vector<std::string> names;
    for (const auto& [order, target] : targets) names.push_back(target);
    printList(oneLine(name, 60), names);
  }
  printTo(stdout, "\nAdd --for sm_121 to see what will run on a GB10.\n");
}

}  // namespace

void printAsText(const Survey& survey, const InspectOptions& options) {
  size_t files = 0;
  for (const auto& [name, package] : survey.packages) {
    files += package.files.size();
    for (const Inspection& file : package.files) {
      if (!options.listsImages) break;
      printAsText(file, options);
      printTo(stdout, "\n");
    }
  }
  printTo(stdout, "CUDA code is in {} of {}{}\n", counted(files, "file"),
          counted(survey.packages.size(), "package"),
          options.device ? ". On " + options.device->name() + ':' : ":");
  (options.device ? printAnswers : printTargets)(survey);
  if (!survey.damaged.empty()) printTo(stdout, "\nThese could not be read:\n");
  for (const auto& [file, cause] : survey.damaged)
    printTo(stdout, "  {}: {}\n", oneLine(file), oneLine(cause, kLineBytes));
}

void printAsJson(const Survey& survey, const InspectOptions& options) {
  Json head = {{"schema_version", kInspectionFormat},
               {"packages", Json::array()},
               {"damaged", Json::array()}};
  for (const auto& [name, package] : survey.packages) {
    Json& entry = head["packages"].emplace_back(Json{{"name", name}});
    if (options.device) entry["answer"] = nameOf(package.answer());
  }
  for (const auto& [file, cause] : survey.damaged)
    head["damaged"].push_back({{"file", file}, {"cause", cause}});
  std::string text = jsonLine(head);
  text.pop_back();
  fmt::print("{},\"files\":[", text);
  std::string_view separator = "\n";
  for (const auto& [name, package] : survey.packages) {
    for (const Inspection& file : package.files) {
      fmt::print("{}", std::exchange(separator, ",\n"));
      printAsJson(file, options, name);
    }
  }
  fmt::print("\n]}}");
}

}  // namespace gb10
