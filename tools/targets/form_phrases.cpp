#include "tools/targets/form_phrases.h"

#include <algorithm>

#include "support/parallel.h"
#include "support/text.h"
#include "tools/targets/build_log.h"

namespace gb10 {
namespace {

/// The oldest that CUDA 13 builds for. It refuses nearly every listed form.
constexpr Target kOldestTarget{75};

struct Witness {
  Form form;
  Assembly assembly;
};

/// The phrase in the words that forms have.
std::string asQuery(const std::string& phrase) {
  std::vector<std::string> words = split(replaced(lowerCase(phrase), "sparse", "sp"), ' ');
  std::erase_if(words, [](const std::string& word) { return word == "with" || word == "and"; });
  return join(words, " ");
}

size_t countQuoted(const Assembly& assembly, const std::vector<std::string>& phrases) {
  return std::ranges::count_if(phrases, [&](const auto& each) { return quotes(assembly, each); });
}

/// Those of the forms that draw the most of the phrases on the target.
std::vector<Witness> bestWitnesses(const std::vector<Form>& forms,
                                   const std::vector<std::string>& phrases, Target target,
                                   const Ptxas& ptxas) {
  std::vector<Witness> witnesses(forms.size());
  parallelFor(forms.size(), [&](size_t i) {
    witnesses[i] = {forms[i], forms[i].assemble(ptxas, target)};
  });
  size_t most = 1;
  for (const Witness& each : witnesses) most = std::max(most, countQuoted(each.assembly, phrases));
  std::erase_if(witnesses,
                [&](const Witness& each) { return countQuoted(each.assembly, phrases) < most; });

  // A form that draws further errors needs more than the line in question did.
  const auto drawsMore = [&](const Witness& each) {
    return readBuildLog(replaced(each.assembly.message, "; ", "\n")).size() > most;
  };
  if (!std::ranges::all_of(witnesses, drawsMore)) std::erase_if(witnesses, drawsMore);
  return witnesses;
}

std::vector<Witness> findWitnesses(const std::vector<Form>& forms,
                                   const std::vector<std::string>& phrases,
                                   std::optional<Target> target, const Ptxas& ptxas) {
  const bool isKnown = target && PtxVersion::introducing(*target) &&
                       Form{}.assemble(ptxas, *target).status == Assembly::Status::kAccepted;
  return bestWitnesses(forms, phrases, isKnown ? *target : kOldestTarget, ptxas);
}

}  // namespace

bool quotes(const Assembly& assembly, const std::string& phrase) {
  return contains(lowerCase(assembly.message), lowerCase('\'' + phrase + '\''));
}

PhraseMatch formsForPhrases(const std::vector<std::string>& phrases, std::optional<Target> target,
                            const Ptxas* ptxas) {
  const auto isInnocent = [&](const Form& form) {
    return form.isAllowedOn(target.value_or(kOldestTarget));
  };
  PhraseMatch match{.unconfirmed = phrases};
  if (ptxas != nullptr) {
    std::vector<Form> suspects = allForms();
    std::erase_if(suspects, isInnocent);
    for (const Witness& witness : findWitnesses(suspects, phrases, target, *ptxas)) {
      match.forms.push_back(witness.form);
      std::erase_if(match.unconfirmed,
                    [&](const std::string& phrase) { return quotes(witness.assembly, phrase); });
    }
  }
  if (match.forms.empty()) {
    match.forms = findForms(asQuery(join(phrases, " ")));
    if (match.forms.empty()) match.forms = findForms(asQuery(phrases.at(0)));
    std::erase_if(match.forms, isInnocent);
  }
  return match;
}

}  // namespace gb10
