#pragma once

#include "fixtures/probe/case.h"
#include "fixtures/recording/folder.h"

namespace gb10::replay {

void replayLaunch(Case& test, const recording::Folder& folder, const recording::Launch& launch);

}  // namespace gb10::replay
