// Has every unit of the GPU do a group's exercises, and holds each unit to the others and one of
// them to the CPU. docs/acceptance.md describes what comes of it.
//
//   UnitCheck check(test, {&group});
//   check.draw(group);
//   check.launch();
//   const bool isRight = check.judge();
//
// The steps are apart so that the soak can take the host's two while the GPU is loaded.
#pragma once

#include <map>
#include <vector>

#include "suites/common/units/launcher.h"

namespace gb10::units {

class UnitCheck {
 public:
  UnitCheck(Case& test, const std::vector<const Group*>& groups);

  /// New operands, for one of the groups.
  void draw(const Group& group);
  void launch();
  /// Runs suspects again, and records the survey. False after a mismatch. Throws EnvironmentError
  /// if a unit could not be made to answer.
  bool judge();

  /// How often every group has been judged.
  uint64_t rounds() const;
  /// Gives a bundle the exercises that went wrong, or else the first ones of the last group.
  void describeProgram();

 private:
  struct Inquiry;

  void runAgainWhileUnsure(std::vector<Inquiry>& inquiries);
  /// Adds the units that the vote names to the survey. Gives what else is wrong, or nothing.
  std::string conclude(const Drawn& drawn, const Inquiry& inquiry);

  Case& test_;
  Launcher launcher_;
  std::map<const Group*, uint64_t> rounds_;
  const Group* group_ = nullptr;
  std::vector<Drawn> work_;
  std::vector<Reply> replies_;
  std::vector<const Drawn*> wrong_;
  UnitSurvey survey_;
};

}  // namespace gb10::units
