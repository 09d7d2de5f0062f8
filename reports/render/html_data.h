#pragma once

#include <string>

#include "reports/render/summary.h"

namespace gb10 {

/// The class of page/report.css.
std::string_view styleOf(Tone tone);

/// The JSON that the page's scripts show. It holds no "<", so that nothing in it ends or comments
/// out its script element.
std::string pageData(const Report& report, const Summary& summary);

}  // namespace gb10
