// What a captured launch gives to its bundle.
#pragma once

#include "fixtures/recording/folder.h"
#include "suites/user/blame/blame.h"

namespace gb10::replay {

void attachSource(Case& test, const recording::Launch& launch, const Image& image,
                  const std::string& ptx);

/// The program expects the recording, but for the chunks that `right` has otherwise.
void describeProgram(Case& test, const recording::Folder& folder, const recording::Launch& launch,
                     const Image& image, const blame::Finding& finding = {},
                     const blame::Answer& right = {});

}  // namespace gb10::replay
