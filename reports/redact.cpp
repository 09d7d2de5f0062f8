#include "reports/redact.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <pwd.h>
#include <unistd.h>

#include "support/text.h"

namespace gb10 {
namespace {

struct Secret {
  std::string text;
  std::string_view replacement;
};

bool isWordLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::vector<Secret> findSecrets() {
  std::vector<Secret> secrets;
  const auto add = [&](std::string_view text, std::string_view replacement, size_t shortest) {
    // These name nobody, and stand in the product's own messages.
    constexpr std::array kCommonNames = {"root", "user",  "nvidia", "ubuntu", "debian",   "cuda",
                                         "gb10", "spark", "test",   "runner", "localhost"};
    if (text.size() >= shortest && std::ranges::count(kCommonNames, lowerCase(text)) == 0) {
      secrets.push_back({std::string(text), replacement});
    }
  };
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string name = lowerCase(setting.substr(0, setting.find('=')));
    const std::string_view value = setting.substr(std::min(name.size() + 1, setting.size()));
    for (const char* const sign : {"token", "secret", "passw", "key", "credential"}) {
      if (contains(name, sign)) add(value, "<secret>", 8);
    }
    if (name == "user" || name == "logname" || name == "sudo_user") add(value, "<user>", 3);
    if (name == "hostname") add(value, "<host>", 3);
    // It may hold spaces, at which dropFolders would stop.
    if (name == "home") add(value.substr(0, value.find_last_not_of('/') + 1), "/home/<user>", 6);
  }
  if (const passwd* const account = getpwuid(getuid())) add(account->pw_name, "<user>", 3);
  std::array<char, 256> host{};
  if (gethostname(host.data(), host.size() - 1) == 0) {
    const std::string_view name = host.data();
    add(name, "<host>", 3);
    add(name.substr(0, name.find('.')), "<host>", 3);
  }
  std::ranges::stable_sort(secrets, std::greater(), [](const Secret& s) { return s.text.size(); });
  return secrets;
}

void replaceWord(std::string& text, const Secret& secret) {
  for (size_t at = 0; (at = text.find(secret.text, at)) != std::string::npos; ++at) {
    const size_t end = at + secret.text.size();
    // A short name is hidden only where it stands alone, or it would garble other words.
    const bool alone = (at == 0 || !isWordLetter(text[at - 1])) && !isWordLetter(text[end]);
    if (!alone && secret.text.size() < 8) continue;
    text.replace(at, secret.text.size(), secret.replacement);
    at += secret.replacement.size() - 1;
  }
}

bool startsPath(std::string_view before) {
  return before.empty() || contains(" \t\n\"'`([{=,;:", before.substr(before.size() - 1)) ||
         before.ends_with("-I") || before.ends_with("-L") || before.ends_with("\u2018");
}

/// Keeps the last part of each absolute path, unless that names a home folder.
void dropFolders(std::string& text) {
  for (size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
    const std::string_view before = std::string_view{text}.substr(0, at);
    if (!startsPath(before) || before.ends_with("http:") || before.ends_with("https:")) continue;
    const size_t end = std::min(text.find_first_of(" \t\n\"'`()[]{},;:", at), text.size());
    const size_t last = text.rfind('/', end - 1);
    if (last <= at + 1) continue;
    const bool isHome = std::string_view{text}.substr(0, last).ends_with("/home");
    text.replace(at, (isHome ? end : last) - at, "<path>");
  }
}

/// Replaces each word that is `prefix` and then `fewest` or more of `letters`.
void dropAfter(std::string& text, std::string_view prefix, std::string_view letters, size_t fewest,
               std::string_view replacement) {
  for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos; ++at) {
    const size_t start = at + prefix.size();
    const size_t end = std::min(text.find_first_not_of(letters, start), text.size());
    const bool startsWord = at == 0 || !(isWordLetter(text[at - 1]) || text[at - 1] == '-');
    if (startsWord && end - start >= fewest && !isWordLetter(text[end]))
      text.replace(at, end - at, replacement);
  }
}

/// The access tokens of services that GPU users have most.
void dropTokens(std::string& text) {
  constexpr std::string_view kLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  for (const char* const prefix :
       {"hf_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "nvapi-", "sk-"}) {
    dropAfter(text, prefix, kLetters, 16, "<secret>");
  }
}

void dropUuids(std::string& text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  const auto fits = [](char shape, char letter) {
    return shape == '-' ? letter == '-' : std::isxdigit(static_cast<unsigned char>(letter)) != 0;
  };
  for (size_t at = 0; at + kShape.size() <= text.size(); ++at) {
    if (std::equal(kShape.begin(), kShape.end(), &text[at], fits)) {
      text.replace(at, kShape.size(), "<uuid>");
    }
  }
  // CUDA_VISIBLE_DEVICES also takes the start of one.
  constexpr std::string_view kDigits = "0123456789abcdefABCDEF-";
  dropAfter(text, "GPU-", kDigits, 2, "GPU-<uuid>");
  dropAfter(text, "MIG-", kDigits, 2, "MIG-<uuid>");
}

}  // namespace

std::string redacted(std::string text) {
  static const std::vector<Secret> secrets = findSecrets();
  for (const Secret& secret : secrets) replaceWord(text, secret);
  dropFolders(text);
  dropUuids(text);
  dropTokens(text);
  return text;
}

void redact(Fields& fields) {
  for (const auto& [name, value] : fields) {
    if (const auto* const text = value.as<std::string>()) fields.set(name, redacted(*text));
  }
}

void redact(CaseResult& result) {
  result.reason = redacted(std::move(result.reason));
  redact(result.records);
  redact(result.measurements);
}

void redact(ImageInfo& image) {
  image.source = redacted(std::move(image.source));
  for (std::string& option : image.options) option = redacted(std::move(option));
}

}  // namespace gb10
