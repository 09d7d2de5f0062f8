#include "reports/merge.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "reports/health/gather.h"
#include "support/error.h"

namespace gb10 {
namespace {

/// Takes what a part's cases refer to, and why it stopped.
void absorb(Report& whole, const Report& part) {
  whole.probes.insert(part.probes.begin(), part.probes.end());
  whole.images.insert(part.images.begin(), part.images.end());
  for (const auto& [section, fields] : part.environment) {
    Fields& known = whole.environment[section];
    for (const auto& [name, value] : fields) {
      if (known.find(name) == nullptr) known.set(name, value);
    }
  }
  if (!whole.outage) whole.outage = part.outage;
  if (part.xids) {
    if (!whole.xids) whole.xids.emplace();
    whole.xids->insert(whole.xids->end(), part.xids->begin(), part.xids->end());
  }
  if (!whole.stopReason.empty()) return;
  whole.stopReason = part.stopReason;
  whole.stopAdvice = part.stopAdvice;
}

/// Shards may run on different GPUs of one kind, and take different times.
RunSettings whatShardsShare(RunSettings settings) {
  settings.shardIndex = 1;
  settings.device = 0;
  settings.label.clear();
  settings.timeoutSeconds = 0;
  return withoutFolders(std::move(settings));
}

void requireSameRun(const Report& merged, const Report& shard) {
  const auto fail = [&](std::string_view what) {
    throw InputError(fmt::format("shard {}/{} is of another run: its {} differs",
                                 shard.settings.shardIndex, shard.settings.shardCount, what));
  };
  if (shard.toolVersion != merged.toolVersion) fail("version of gb10-cts");
  if (whatShardsShare(shard.settings) != whatShardsShare(merged.settings)) fail("set of options");
  for (const auto& [section, name] : {std::pair{"device", "name"},
                                      {"driver", "version"},
                                      {"firmware", "kernel_module"},
                                      {"toolkit", "nvrtc"},
                                      {"toolkit", "ptxas"}}) {
    if (!merged.environment.contains(section) || !shard.environment.contains(section)) continue;
    const Value* const ours = merged.environment.at(section).find(name);
    const Value* const theirs = shard.environment.at(section).find(name);
    if (ours != nullptr && theirs != nullptr && *ours != *theirs)
      fail(section == std::string_view("firmware") ? "kernel module" : section);
  }
  if (const auto ours = merged.environment.find(kLibraries); ours != merged.environment.end()) {
    for (const auto& [name, version] : ours->second) {
      const std::string theirs = factOf(shard.environment, kLibraries, name);
      if (!theirs.empty() && theirs != version.text()) fail(name);
    }
  }
  if (const std::string input = changedInput(merged, shard); !input.empty()) fail(input);
}

}  // namespace

Report mergeShards(const std::vector<Report>& shards) {
  const Report& first = shards.at(0);
  Report merged{
      .toolVersion = first.toolVersion, .startedAt = first.startedAt, .settings = first.settings};
  std::set<uint64_t> seen;
  for (const Report& shard : shards) {
    requireSameRun(merged, shard);
    if (!seen.insert(shard.settings.shardIndex).second) {
      throw InputError(fmt::format("shard {} is given twice", shard.settings.shardIndex));
    }
    absorb(merged, shard);
    // What several machines have run between them is the report of none.
    if (shard.settings.label != merged.settings.label) merged.settings.label.clear();
    merged.startedAt = std::min(merged.startedAt, shard.startedAt);
    merged.durationMs += shard.durationMs;
    merged.cases.insert(merged.cases.end(), shard.cases.begin(), shard.cases.end());
  }
  std::ranges::sort(merged.cases, {}, &CaseResult::id);
  const auto twice = std::ranges::adjacent_find(merged.cases, {}, &CaseResult::id);
  if (twice != merged.cases.end()) throw InputError(fmt::format("two shards hold {}", twice->id));

  std::vector<uint64_t> missing;
  for (uint64_t index = 1; index <= first.settings.shardCount && missing.size() < 20; ++index) {
    if (!seen.contains(index)) missing.push_back(index);
  }
  if (!missing.empty()) {
    merged.stopReason = fmt::format("Of {} shards, these are missing: {}.",
                                    first.settings.shardCount, fmt::join(missing, ", "));
  }
  merged.settings.shardIndex = merged.settings.shardCount = 1;
  merged.health = gatherHealth(merged);
  return merged;
}

}  // namespace gb10
