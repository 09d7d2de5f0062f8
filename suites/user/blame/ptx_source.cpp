#include "suites/user/blame/ptx_source.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include <fmt/core.h>

#include "support/poison.h"
#include "support/text.h"

namespace gb10::blame {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

/// Sets gb10_wait to the clock ticks by which this warp is held back, and gb10_first to those at
/// its start, where blocks take turns too. Each warp has about 0.1 ms to get ahead of the next.
/// Only the first 64 waits of the first blocks are made, so that a long kernel stays short.
constexpr std::string_view kDelayPrelude = R"(
.reg .u32 gb10_left, gb10_wait, gb10_first, gb10_a, gb10_b;
.reg .pred gb10_p;
mov.u32 gb10_a, %tid.z; mov.u32 gb10_b, %ntid.y; mov.u32 gb10_wait, %tid.y;
mad.lo.u32 gb10_wait, gb10_a, gb10_b, gb10_wait;
mov.u32 gb10_a, %tid.x; mov.u32 gb10_b, %ntid.x;
mad.lo.u32 gb10_wait, gb10_wait, gb10_b, gb10_a;
shr.u32 gb10_wait, gb10_wait, 5; xor.b32 gb10_wait, gb10_wait, {0};
mul.lo.u32 gb10_wait, gb10_wait, 200000;
mov.u32 gb10_a, %ctaid.x; xor.b32 gb10_first, gb10_a, {0}; and.b32 gb10_first, gb10_first, 3;
mad.lo.u32 gb10_first, gb10_first, 6400000, gb10_wait;
mov.u32 gb10_b, %ctaid.y; mov.u32 gb10_left, %ctaid.z;
setp.lt.u32 gb10_p, gb10_a, 256; setp.lt.and.u32 gb10_p, gb10_b, 4, gb10_p;
setp.eq.and.u32 gb10_p, gb10_left, 0, gb10_p; selp.u32 gb10_left, 64, 0, gb10_p;
)";

constexpr std::string_view kDelay = R"(
{{
setp.eq.u32 gb10_p, gb10_left, 0; @gb10_p bra.uni gb10_done;
sub.u32 gb10_left, gb10_left, 1; mov.u32 gb10_a, %clock;
gb10_again: mov.u32 gb10_b, %clock; sub.u32 gb10_b, gb10_b, gb10_a;
setp.lt.u32 gb10_p, gb10_b, {}; @gb10_p bra.uni gb10_again;
gb10_done:
}}
)";

constexpr std::string_view kFillLocal = R"(
{{
.reg .u64 gb10_at, gb10_end;
.reg .pred gb10_p;
mov.u64 gb10_at, {}; add.u64 gb10_end, gb10_at, {};
gb10_again: st.local.u8 [gb10_at], 0x7f; add.u64 gb10_at, gb10_at, 1;
setp.lt.u64 gb10_p, gb10_at, gb10_end; @gb10_p bra.uni gb10_again;
}}
)";

size_t after(std::string_view text, std::string_view closer, size_t from) {
  const size_t found = text.find(closer, from);
  return found == text.npos ? text.size() : found + closer.size();
}

std::string withoutDebugInformation(std::string_view text) {
  std::string kept;
  text = text.substr(0, text.find('\0'));
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const auto startsWithWord = [&](std::string_view word) {
      return rest.starts_with(word) && rest.find_first_of(kSpaces) == word.size();
    };
    if (rest.starts_with("//") || startsWithWord(".loc") || startsWithWord(".file")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (rest.starts_with("/*")) {
      at = after(text, "*/", at + 2);
    } else if (startsWithWord(".section")) {
      at = after(text, "}", at);
    } else {
      kept += text[at++];
    }
  }
  return replaced(kept, ", debug", "");
}

std::string poisoningOf(const PtxStatement& declaration) {
  const std::vector<std::string> words = split(declaration.operands.at(0), ' ');
  if (words.size() < 2) return {};
  // Such as: .local .align 4 .b8 __local_depot0[64], or .reg .b32 %r<19>
  const std::string& last = words.back();
  const size_t bracket = last.find_first_of("[<");
  if (bracket == last.npos) return {};
  const std::string name = last.substr(0, bracket);
  const uint64_t count = std::strtoull(&last[bracket + 1], nullptr, 10);
  const std::string& type = words[words.size() - 2];
  if (declaration.name == ".local")
    return type == ".b8" && count > 0 ? fmt::format(kFillLocal, name, count) : "";
  const uint64_t bits =
      words.size() == 2 && type.size() > 2 ? std::strtoull(&type[2], nullptr, 10) : 0;
  if (bits != 16 && bits != 32 && bits != 64) return {};
  std::string moves;
  for (uint64_t index = 0; index < count; ++index) {
    moves += fmt::format("\nmov.b{} {}{}, {:#x};", bits, name, index,
                         (kPoison * uint64_t{0x100000001}) >> (64 - bits));
  }
  return moves;
}

std::string withInsertions(const std::string& text, const std::map<size_t, std::string>& added) {
  std::string made;
  size_t from = 0;
  for (const auto& [at, addition] : added) {
    made.append(text, from, at - from).append(addition);
    from = at;
  }
  return made.append(text, from);
}

}  // namespace

PtxSource::PtxSource(std::string_view text, const std::string& kernel)
    : text_(withoutDebugInformation(text)), kernel_(kernel) {
  for (size_t at = 0; (at = after(text_, ".entry", at)) < text_.size();) {
    const size_t start = text_.find_first_not_of(kSpaces, at);
    const size_t end = text_.find_first_of(" \t\r\n({;", start);
    const size_t brace = text_.find_first_of("{;", start);
    if (brace == text_.npos || text_[brace] != '{' || text_.substr(start, end - start) != kernel)
      continue;
    body_ = brace + 1;
    readStatements();
    return;
  }
}

void PtxSource::readStatements() {
  int depth = 1;
  for (size_t at = body_; (at = text_.find_first_not_of(kSpaces, at)) != text_.npos;) {
    const size_t wordEnd = text_.find_first_of(" \t\r\n;:", at);
    if (text_[at] == '{' || text_[at] == '}') {
      if ((depth += text_[at++] == '{' ? 1 : -1) == 0) return;
    } else if (wordEnd != text_.npos && text_[wordEnd] == ':' && text_[wordEnd + 1] != ':') {
      at = wordEnd + 1;
    } else {
      PtxStatement statement{.isNested = depth > 1, .end = after(text_, ";", at)};
      std::string line = text_.substr(at, statement.end - at - 1);
      std::ranges::replace_if(
          line,
          [](char letter) {
            return contains(kSpaces, {&letter, 1});
          },
          ' ');
      std::vector<std::string> words = split(line, ' ');
      at = statement.end;
      statement.isGuarded = line.starts_with('@');
      const auto name = words.begin() + (statement.isGuarded ? 1 : 0);
      if (name >= words.end()) continue;
      statement.name = *name;
      statement.operands = itemsOfList('(' + join({name + 1, words.end()}, " "), 0);
      statements_.push_back(std::move(statement));
    }
  }
}

bool PtxSource::usesFloats() const {
  return std::ranges::any_of(statements_, [](const PtxStatement& statement) {
    return matchesFilter("call*:*f16*:*f32*:*f64*-ld.*:st.*:mov.*:selp.*", statement.name);
  });
}

PtxSource PtxSource::withExactRounding() const {
  std::string exact = replaced(text_, "div.full.", "div.rn.");
  for (const std::string operation : {"div", "rcp", "sqrt"}) {
    for (const char* const type : {".f32", ".ftz.f32"})
      exact = replaced(exact, operation + ".approx" + type, operation + ".rn" + type);
  }
  // That has no exact form.
  return {replaced(exact, "rsqrt.rn.", "rsqrt.approx."), kernel_};
}

std::string PtxSource::withDelayedWarps(bool lastGoesFirst) const {
  std::map<size_t, std::string> added = {
      {body_,
       fmt::format(kDelayPrelude, lastGoesFirst ? 31 : 0) + fmt::format(kDelay, "gb10_first")}};
  for (const PtxStatement& statement : statements_) {
    if (matchesFilter("bar.*:barrier.*-bar.warp.*:*.arrive*", statement.name))
      added[statement.end] = fmt::format(kDelay, "gb10_wait");
  }
  return withInsertions(text_, added);
}

std::string PtxSource::withPoisonedLocals() const {
  std::map<size_t, std::string> added;
  for (const PtxStatement& statement : statements_) {
    if (!statement.isNested && statement.operands.size() == 1 &&
        (statement.name == ".reg" || statement.name == ".local"))
      added[statement.end] = poisoningOf(statement);
  }
  return withInsertions(text_, added);
}

PtxSource PtxSource::retargeted(Target target, std::string_view version) const {
  const size_t rest = after(text_, "\n", text_.find(".target"));
  return {fmt::format(".version {}\n.target {}\n{}", version, target.name(), text_.substr(rest)),
          kernel_};
}

}  // namespace gb10::blame
