// The last pass over what goes into a journal or a report.
#pragma once

#include "reports/report.h"
#include "support/redaction.h"

namespace gb10 {

/// The last part of a path.
std::string nameIn(std::string path);
/// A relative path stays, unless it has a private part. Any other loses its folders.
std::string publicPath(const std::string& path);

void redact(Fields& fields);
void redact(CaseResult& result);
void redact(ImageInfo& image);

}  // namespace gb10
