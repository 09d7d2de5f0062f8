#pragma once

#include "fixtures/conv/conv_tap.h"
#include "fixtures/probe/script.h"

namespace gb10 {

/// The statement with which a standalone program calls the user's conv, after it has added those
/// that look the function up.
std::string convStatement(const UserConvCall& call, Script& script);

}  // namespace gb10
