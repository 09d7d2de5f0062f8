// The last pass over what goes into a journal or a report.
#pragma once

#include "reports/report.h"
#include "support/redaction.h"

namespace gb10 {

void redact(Fields& fields);
void redact(CaseResult& result);
void redact(ImageInfo& image);

}  // namespace gb10
