// Lays a report out for people and for other tools. No renderer judges anything: the answers come
// from summary.h. A report may be somebody else's, so its text always goes through escape.h.
#pragma once

#include <string>

#include "reports/render/commands.h"
#include "reports/report.h"

namespace gb10 {

/// GitHub takes 65,536 characters in an issue. The rest is left for the reporter's own words.
constexpr size_t kMaxMarkdownBytes = 59'000;

/// GitHub-flavoured Markdown for an issue, failures first.
std::string renderMarkdown(const Report& report);

/// What a run with --details prints.
std::string renderText(const Report& report);

/// JUnit XML, with one testcase for each case.
std::string renderJunit(const Report& report);

/// One page that needs no other file and no network. Its commands name the report as `place` does,
/// but for folders that are private.
std::string renderHtml(const Report& report, ReportPlace place = {});

}  // namespace gb10
